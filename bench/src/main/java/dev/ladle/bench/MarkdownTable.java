package dev.ladle.bench;

import java.util.List;

/** A table that prints nothing until it has a row. */
final class MarkdownTable {
  private final List<String> headings;
  private final StringBuilder rows = new StringBuilder();

  MarkdownTable(String... headings) {
    this.headings = List.of(headings);
  }

  void add(List<String> cells) {
    rows.append(line(cells));
  }

  String markdown() {
    return rows.isEmpty()
        ? ""
        : "\n" + line(headings) + "|---".repeat(headings.size()) + "|\n" + rows;
  }

  private static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
