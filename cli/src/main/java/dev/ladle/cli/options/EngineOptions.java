package dev.ladle.cli.options;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.run.Cluster;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Where tasks run. */
public final class EngineOptions {
  private static final String JAR = "ladle-spark.jar";
  private static final Map<Path, Cluster> LOADED = new HashMap<>();

  private enum Kind {
    LOCAL,
    SPARK
  }

  @Spec private CommandSpec spec;

  @Option(
      names = "--engine",
      order = 800,
      paramLabel = "local|spark",
      description = "Run the tasks on threads here (local), or on Spark.")
  private Kind kind = Kind.LOCAL;

  @Option(
      names = "--master",
      order = 801,
      paramLabel = "URL",
      description = "Spark's master, such as yarn.")
  private @Nullable String master;

  @Option(names = "--conf", order = 802, paramLabel = "KEY=VALUE", description = "A Spark setting.")
  private List<String> settings = new ArrayList<>();

  public Engine open(CommandContext context) throws IOException {
    if (kind == Kind.LOCAL) {
      if (master != null || !settings.isEmpty()) {
        throw new UsageException(
            master != null
                ? "--master needs --engine spark. Add that, or leave --master out."
                : "--conf needs --engine spark. Add that, or name a Hadoop site file with -conf.");
      }
      return Engine.THREADS;
    }
    if (isOn("--consistent")) {
      throw new UsageException(
          "--consistent cannot work with --engine spark: its readers must all start from one"
              + " process. Leave one of them out.");
    }
    Map<String, String> parsed = parsedSettings();
    Path jar = jar(context.environment());
    return load(jar)
        .open(new Cluster.Request(jar, master, parsed, context.environment(), isOn("--verbose")));
  }

  private boolean isOn(String flag) {
    OptionSpec option = spec.commandLine().getCommandSpec().findOption(flag);
    return option != null && Boolean.TRUE.equals(option.getValue());
  }

  private Map<String, String> parsedSettings() {
    Map<String, String> parsed = new LinkedHashMap<>();
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      if (equals < 0) {
        throw new UsageException(
            "--conf "
                + Words.quoted(setting)
                + " has no value. Write it as in --conf spark.executor.memory=2g.");
      }
      parsed.put(setting.substring(0, equals).strip(), setting.substring(equals + 1));
    }
    return parsed;
  }

  private static Path jar(Map<String, String> environment) {
    String named = environment.getOrDefault("LADLE_SPARK_JAR", "");
    Path home = Path.of(System.getProperty("ladle.home", ""));
    List<Path> places =
        named.isEmpty()
            ? List.of(home.resolve(JAR), home.resolve("spark/target").resolve(JAR))
            : List.of(Path.of(named));
    return places.stream()
        .filter(Files::isRegularFile)
        .map(Path::toAbsolutePath)
        .findFirst()
        .orElseThrow(
            () ->
                new LadleException(
                    "--engine spark needs %s, which is not at %s. The build leaves it in"
                        + " spark/target: copy it there, or name it in LADLE_SPARK_JAR.",
                    JAR, places.get(0)));
  }

  private static synchronized Cluster load(Path jar) throws IOException {
    ClassLoader classes =
        new URLClassLoader(new URL[] {jar.toUri().toURL()}, EngineOptions.class.getClassLoader());
    return LOADED.computeIfAbsent(
        jar,
        unused ->
            ServiceLoader.load(Cluster.class, classes)
                .findFirst()
                .orElseThrow(
                    () ->
                        new LadleException(
                            "%s is not Ladle's %s. Check LADLE_SPARK_JAR.", jar, JAR)));
  }
}
