package dev.ladle.cli.config;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Adds entries to a file's list of tables, and leaves every other character as it is. */
public record ConfigUpdater(ConfigReader reader) {
  private static final Pattern COMMENTED_OUT =
      Pattern.compile("(?m)^\\s*#\\s*- table:\\s*[\"']?(.*?)[\"']?\\s*$");

  /** Returns the tables whose entries are comments, as the user or an earlier run left them. */
  public Set<String> commentedOut() throws IOException {
    return COMMENTED_OUT
        .matcher(text())
        .results()
        .map(entry -> entry.group(1))
        .collect(Collectors.toSet());
  }

  private String text() throws IOException {
    try {
      return Files.readString(reader.file());
    } catch (CharacterCodingException e) {
      throw new LadleException(
          e, "%s is not UTF-8, so lines cannot be added to it. Save it as UTF-8.", reader.file());
    }
  }

  /** The entries are indented by two spaces. One rename replaces the file. */
  public void add(List<String> entries) throws IOException {
    SequenceNode list = reader.tableList();
    if (list.getFlowStyle() == FlowStyle.FLOW) {
      throw new LadleException(
          "%s lists its tables in brackets, so lines cannot be added to them. Put each on a line"
              + " that starts with '- '.",
          reader.file());
    }
    String text = text();
    String lineEnd = text.contains("\r\n") ? "\r\n" : !text.contains("\n") ? "\r" : "\n";
    List<String> lines = new ArrayList<>(List.of(text.split("(?<=\n)|(?<=\r)(?!\n)")));
    int start = ConfigReader.line(list.getStartMark()) - 1;
    int indent = lines.get(start).indexOf('-');
    // The list ends at the next key of the top level, or at the comments that belong to that key.

    int end =
        IntStream.range(start, lines.size())
            .filter(i -> lines.get(i).matches("(?s)([^-#\\s]|---).*"))
            .findFirst()
            .orElse(lines.size());
    while (end < lines.size() && lines.get(end - 1).matches("(?s)#.*|\\s*")) {
      end--;
    }
    lines.set(
        end - 1,
        lines.get(end - 1).matches("(?s).*[\r\n]")
            ? lines.get(end - 1)
            : lines.get(end - 1) + lineEnd);
    lines.addAll(
        end,
        entries.stream()
            .map(line -> (line.isEmpty() ? "" : " ".repeat(indent) + line.substring(2)) + lineEnd)
            .toList());
    Path file = reader.file().toRealPath();
    Path draft = file.resolveSibling("." + file.getFileName() + ".new");
    try {
      Files.copy(
          file, draft, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
      Files.writeString(draft, String.join("", lines));
      new ConfigReader(draft, reader.environment(), reader.keys()).read();
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
