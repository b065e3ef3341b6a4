package dev.ladle.it.project;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualIT {
  private static List<Path> files(String suffix) throws IOException {
    try (Stream<Path> paths = Files.walk(Ladle.HOME)) {
      return paths
          .filter(
              path ->
                  path.toString().endsWith(suffix)
                      && !Ladle.HOME.relativize(path).toString().matches(".*\\b(target|test)/.*"))
          .toList();
    }
  }

  @Test
  void eachMessageOnTheTroubleshootingPageIsOneThatLadlePrints() throws IOException {
    StringBuilder source = new StringBuilder();
    for (Path file : files(".java")) {
      source.append(Files.readString(file).replaceAll("\"\\s*\\+ \"", ""));
    }
    List<String> messages =
        Pattern.compile("(?m)^\\| `([^`]+)` \\|")
            .matcher(
                Files.readString(Ladle.HOME.resolve("docs/operating.md"))
                    .replaceAll("(?s).*## Troubleshooting|### Warning codes.*", ""))
            .results()
            .map(row -> row.group(1))
            .toList();
    assertThat(messages)
        .hasSizeGreaterThan(5)
        .filteredOn(message -> source.indexOf(message) < 0)
        .isEmpty();
  }

  @Test
  void everyLinkLeadsToAPageAndAHeading() throws IOException {
    List<String> links = new ArrayList<>();
    List<String> targets = new ArrayList<>();
    for (Path page : files(".md")) {
      String text = Files.readString(page);
      targets.add(page.toString());
      // The package has its README at the top, beside the manual.
      Path placed = page.endsWith("assembly/README.md") ? Ladle.HOME.resolve("README.md") : page;
      Pattern.compile("(?m)^#+ (.*)")
          .matcher(text)
          .results()
          .forEach(
              heading ->
                  targets.add(
                      page
                          + "#"
                          + heading
                              .group(1)
                              .toLowerCase(Locale.ROOT)
                              .replaceAll("[^\\w -]", "")
                              .replace(' ', '-')));
      Pattern.compile("]\\(([\\w./-]+\\.md)?(#[\\w-]+)?\\)")
          .matcher(text)
          .results()
          .forEach(
              link ->
                  links.add(
                      (link.group(1) == null
                              ? page
                              : placed.resolveSibling(link.group(1)).normalize())
                          + requireNonNullElse(link.group(2), "")));
    }
    assertThat(links).isNotEmpty().filteredOn(link -> !targets.contains(link)).isEmpty();
  }
}
