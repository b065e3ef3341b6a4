package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs contenders in turn, so that a slow spell of the machine falls on all of them alike. */
record Race(int runs, Report report) {
  /** For work that takes minutes, which chance moves little. */
  Race once() {
    return new Race(1, report);
  }

  /** Reports each contender's medians and returns them, in the contenders' order. */
  List<Usage> run(String work, List<Contender> contenders) throws IOException, SQLException {
    List<List<Usage>> usages =
        contenders.stream().<List<Usage>>map(unused -> new ArrayList<>()).toList();
    for (int run = 1; run <= runs; run++) {
      for (int i = 0; i < contenders.size(); i++) {
        Usage usage = contenders.get(i).run();
        usages.get(i).add(usage);
        System.err.printf(
            Locale.ROOT,
            "%s: %s, run %d: %.2f s, %.0f MB%n",
            work,
            contenders.get(i).name(),
            run,
            usage.wallSeconds(),
            usage.peakMegabytes());
      }
    }
    for (int i = 0; i < contenders.size(); i++) {
      report.measured(work, contenders.get(i).name(), usages.get(i));
    }
    return usages.stream().map(Usage::median).toList();
  }
}
