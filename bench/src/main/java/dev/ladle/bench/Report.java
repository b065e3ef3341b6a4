package dev.ladle.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Gathers the figures and the verdicts on the targets, as Markdown. */
final class Report {
  private final long rows;
  private final int runs;
  private final MarkdownTable usages =
      new MarkdownTable("Work", "Program", "Wall s", "Fastest to slowest", "CPU s", "Peak MB");
  private final MarkdownTable targets = new MarkdownTable("Ratio", "Measured", "Target", "Verdict");
  private final MarkdownTable layouts =
      new MarkdownTable(
          "Snapshot",
          "Files",
          "MB a file (least, median, most)",
          "Row groups",
          "Rows a group",
          "MB a group");

  private boolean hasFailures;
  private double highestPeak;
  private String hungriestWork = "";

  Report(long rows, int runs) {
    this.rows = rows;
    this.runs = runs;
  }

  void measured(String work, String program, List<Usage> all) {
    Usage median = Usage.median(all);
    if (program.startsWith("ladle ") && median.peakMegabytes() > highestPeak) {
      highestPeak = median.peakMegabytes();
      hungriestWork = work;
    }

    DoubleSummaryStatistics wall = all.stream().mapToDouble(Usage::wallSeconds).summaryStatistics();
    usages.add(
        List.of(
            work,
            program,
            hundredths(median.wallSeconds()),
            hundredths(wall.getMin()) + " to " + hundredths(wall.getMax()),
            hundredths(median.cpuSeconds()),
            Long.toString(Math.round(median.peakMegabytes()))));
  }

  void atMost(String ratio, double measured, double limit) {
    target(ratio, measured, "at most " + hundredths(limit), measured <= limit);
  }

  void atLeast(String ratio, double measured, double limit) {
    target(ratio, measured, "at least " + hundredths(limit), measured >= limit);
  }

  private void target(String ratio, double measured, String target, boolean met) {
    targets.add(List.of(ratio, hundredths(measured), target, met ? "met" : "**missed**"));
  }

  void failed(String experiment) {
    targets.add(List.of(experiment, "", "", "**failed**"));
    hasFailures = true;
  }

  boolean hasFailures() {
    return hasFailures;
  }

  void layout(String snapshot, List<String> figures) {
    layouts.add(Stream.concat(Stream.of(snapshot), figures.stream()).toList());
  }

  /** Judges the highest peak of all the commands of Ladle that have been measured. */
  void judgeMemory() {
    if (highestPeak > 0) {
      atMost("Ladle's highest peak (" + hungriestWork + ") / 400 MB", highestPeak / 400, 1);
    }
  }

  String markdown() {
    return String.format(
            Locale.ROOT,
            "%,d rows, %d cores shared with MySQL 8.4, Java %s. Runs of each program: %d; figures"
                + " are medians, and CPU leaves out the servers'. The targets are set for 5,000,000"
                + " rows.%n",
            rows,
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("java.version"),
            runs)
        + usages.markdown()
        + targets.markdown()
        + layouts.markdown();
  }

  private static String hundredths(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
