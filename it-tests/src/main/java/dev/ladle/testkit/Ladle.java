package dev.ladle.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ladle.cli.Invocation;
import dev.ladle.cli.command.Host;
import dev.ladle.extractor.source.SnapshotExport;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Runs Ladle's commands: in this JVM, or through {@code bin/ladle} where the process matters. */
public final class Ladle {
  public static final Path HOME =
      Path.of(System.getProperty("ladle.home")).toAbsolutePath().normalize();

  /** How a command ended. */
  public record Run(int exitCode, String out, String err) {
    public Run succeeded() {
      return exited(0);
    }

    public Run exited(int expected) {
      assertThat(exitCode).as("exit code after:%n%s%s", out, err).isEqualTo(expected);
      return this;
    }

    /** Asserts exit code 1, and a message that has all these words and no stack trace. */
    public Run refused(String... words) {

      return exited(1).explained(words);
    }

    /** Asserts the same for wrong usage, which has exit code 2. */
    public Run misused(String... words) {
      return exited(2).explained(words);
    }

    private Run explained(String... words) {
      assertThat(err).contains(words).doesNotContain("\tat ", "Internal error");
      return this;
    }

    public JsonObject json() {
      return JsonParser.parseString(out).getAsJsonObject();
    }
  }

  /** A process that is still running. */
  public record Started(List<String> arguments, Process process, Path out, Path err) {
    public Run finish() throws IOException {
      int exitCode = process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue();
      Run run = new Run(exitCode, Files.readString(out), Files.readString(err));
      Files.delete(out);
      Files.delete(err);
      Messages.assertOffered(arguments, run.err());
      return run;
    }
  }

  private Ladle() {}

  /** Each argument is a collection of arguments, or anything else as its string. */
  public static Run run(Object... arguments) {
    return runWith(Map.of(), arguments);
  }

  public static Run runWith(Map<String, String> environment, Object... arguments) {
    return invoke((out, err) -> new Invocation(environment, out, err), flatten(arguments));
  }

  /** On a host whose clock stands at this instant. */
  public static Run runAt(Instant clock, Object... arguments) {
    return invoke(
        (out, err) ->
            new Invocation(Map.of(), out, err, Host.thisMachine(new StandingClock(clock))),
        flatten(arguments));
  }

  /** With sources that count as far away, and so hash their own rows however few those are. */
  public static Run runFarAway(Object... arguments) {
    Host here = Host.thisMachine(Clock.systemUTC());
    return runOn(
        new Host(
            here.clock(),
            here.memory(),
            Map.of(),
            (login, most, reporter) -> farAway(here.sources().connect(login, most, reporter))),
        arguments);
  }

  private static SourceDatabase farAway(SourceDatabase near) {
    return (SourceDatabase)
        Proxy.newProxyInstance(
            SourceDatabase.class.getClassLoader(),
            Stream.of(SourceDatabase.class, SnapshotExport.class)
                .filter(type -> type.isInstance(near))
                .toArray(Class<?>[]::new),
            (proxy, method, values) -> {
              try {
                return switch (method.getName()) {
                  case "isWorthSending" -> false;
                  case "equals" ->
                      System.identityHashCode(proxy) == System.identityHashCode(values[0]);
                  default -> method.invoke(near, values);
                };
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
  }

  /** On a host that the test has made up. */
  public static Run runOn(Host host, Object... arguments) {
    return invoke((out, err) -> new Invocation(Map.of(), out, err, host), flatten(arguments));
  }

  private static Run invoke(
      BiFunction<PrintWriter, PrintWriter, Invocation> invocation, List<String> arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode = invocation.apply(new PrintWriter(out), new PrintWriter(err)).run(arguments);
    Messages.assertOffered(arguments, err.toString());
    return new Run(exitCode, out.toString(), err.toString());
  }

  public static Started start(Map<String, String> environment, Object... arguments)
      throws IOException {
    Path out = Files.createTempFile("ladle", ".out");
    Path err = Files.createTempFile("ladle", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(flatten(HOME.resolve("bin/ladle"), flatten(arguments)))
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(AWS|HADOOP|HIVE|LADLE)_.*"));
    builder.environment().putAll(Servers.s3Environment());
    builder.environment().put("LADLE_CACHE", "off");
    builder.environment().putAll(environment);
    return new Started(flatten(arguments), builder.start(), out, err);
  }

  private static List<String> flatten(Object... arguments) {
    return Stream.of(arguments)
        .flatMap(
            each ->
                each instanceof Collection<?> many
                    ? flatten(many.toArray()).stream()
                    : Stream.of(each.toString()))
        .toList();
  }
}
