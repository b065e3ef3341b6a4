package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What a process cost. CPU includes its children's; the peak is that of the largest of them. */
record Usage(double wallSeconds, double cpuSeconds, double peakMegabytes) {
  static Usage of(List<String> command) throws IOException {
    Path figures = Files.createTempFile("usage", "");
    List<String> timed =
        new ArrayList<>(List.of("time", "--format=%U %S %M", "--output=" + figures));
    timed.addAll(command);
    long start = System.nanoTime();
    Programs.run(timed);
    double wallSeconds = (System.nanoTime() - start) / 1e9;
    double[] userSystemKibibytes =
        Stream.of(Files.readString(figures).split(" ")).mapToDouble(Double::parseDouble).toArray();
    return new Usage(
        wallSeconds,
        userSystemKibibytes[0] + userSystemKibibytes[1],
        userSystemKibibytes[2] * 1024 / 1e6);
  }

  /** Returns this wall time as a multiple of the other. */
  double over(Usage other) {
    return wallSeconds / other.wallSeconds;
  }

  static Usage median(List<Usage> runs) {
    return new Usage(
        median(runs, Usage::wallSeconds),
        median(runs, Usage::cpuSeconds),
        median(runs, Usage::peakMegabytes));
  }

  private static double median(List<Usage> runs, ToDoubleFunction<Usage> figure) {
    return median(runs.stream().mapToDouble(figure));
  }

  static double median(DoubleStream figures) {
    double[] sorted = figures.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
