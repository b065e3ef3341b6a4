package dev.ladle.spark;

import dev.ladle.common.run.Cluster;
import dev.ladle.common.run.Engine;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Gives all the tables and commands of one process the same Spark application. */
public final class SparkLauncher implements Cluster {
  private final Map<Request, SparkEngine> engines = new HashMap<>();

  @Override
  public synchronized Engine open(Request request) {
    return engines.computeIfAbsent(request, SparkLauncher::untilExit);
  }

  private static SparkEngine untilExit(Request request) {
    SparkEngine engine = new SparkEngine(new Submission(request));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> closeQuietly(engine)));
    return engine;
  }

  private static void closeQuietly(SparkEngine engine) {
    try {
      engine.close();
    } catch (IOException expected) {
      // The run's result stands. The driver ends with this process, and tokens lapse by themselves.
    }
  }
}
