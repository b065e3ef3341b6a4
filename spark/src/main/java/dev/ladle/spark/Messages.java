package dev.ladle.spark;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.TransientException;
import dev.ladle.common.run.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What passes over one connection to the driver: it greets, receives a {@link Job}, sends the rows
 * done as a {@code Long} twice a second, and ends with {@link Done} or a {@link Failure}.
 */
final class Messages {
  /** {@code oneMachine} is true if no other machine could reach the driver. */
  record Greeting(String application, String master, boolean oneMachine) implements Serializable {}

  record Job(String description, List<byte[]> tasks) implements Serializable {}

  record Done(List<byte[]> outcomes) implements Serializable {}

  /** A task's failure as text alone, since the original may not survive the journey. */
  static final class Failure extends RuntimeException {
    private enum Kind {
      USAGE,
      TRANSIENT,
      EXPLAINED,
      FILE,
      SPARK
    }

    private final Kind kind;
    private final String trace;
    private final @Nullable Problem problem;
    private final String[] values;

    Failure(Throwable original) {
      super(
          original instanceof LadleException || original instanceof IOException
              ? requireNonNullElse(original.getMessage(), original.toString())
              : original.toString(),
          null,
          false,
          false);
      kind = kindOf(original);
      problem = original instanceof LadleException coded ? coded.problem() : null;
      values =
          original instanceof LadleException coded
              ? coded.values().toArray(String[]::new)
              : new String[0];
      StringWriter printed = new StringWriter();
      original.printStackTrace(new PrintWriter(printed));
      trace = printed.toString();
    }

    private static Kind kindOf(Throwable failure) {
      if (failure instanceof UsageException) {
        return Kind.USAGE;
      }
      if (failure instanceof LadleException explained) {
        return explained.isTransient() ? Kind.TRANSIENT : Kind.EXPLAINED;
      }
      return failure instanceof IOException ? Kind.FILE : Kind.SPARK;
    }

    /** Throws what the task would have thrown in this process. */
    void rethrow() throws IOException {
      String message = String.valueOf(getMessage());
      Exception remote = new Exception("In Spark: " + trace);
      switch (kind) {
        case USAGE -> throw new UsageException(message).as(problem, values);
        case TRANSIENT -> throw new TransientException(message, remote);
        case EXPLAINED -> throw new LadleException(message, remote).as(problem, values);
        case FILE -> throw new IOException(message, remote);
        case SPARK ->
            throw new TransientException(
                "Spark could not finish the job: "
                    + message.lines().findFirst().orElse("")
                    + ". Check that the executors have Java 17 and enough memory; --verbose shows"
                    + " Spark's log.",
                remote);
      }
    }
  }

  private Messages() {}
}
