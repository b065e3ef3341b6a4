package dev.ladle.cli.options;

import dev.ladle.extractor.registry.Sources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Names the source for a command that never connects to it. */
public final class SourceNameOption {
  @Option(
      names = "--connect",
      paramLabel = "URL",
      description = "Only to fill in {database}. No connection is made.")
  private List<String> urls = new ArrayList<>();

  public Optional<String> database() {
    return urls.stream()
        .findFirst()
        .flatMap(url -> Sources.login(url, null, null, Map.of()).database());
  }
}
