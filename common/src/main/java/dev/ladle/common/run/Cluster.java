package dev.ladle.common.run;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Supplies an engine that runs tasks on other machines. The {@code spark} module has the one. */
public interface Cluster {
  /**
   * How to submit the application.
   *
   * @param jar the spark module's jar
   * @param master null leaves it to the site's defaults
   * @param verbose whether to show Spark's own log
   */
  record Request(
      Path jar,
      @Nullable String master,
      Map<String, String> settings,
      Map<String, String> environment,
      boolean verbose) {}

  /** Checks the request. The application starts with the first task, and ends with this process. */
  Engine open(Request request);
}
