package dev.ladle.cli.command;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;

/** Puts any failure into words for the operator. */
public final class Failures {
  private Failures() {}

  public static String explain(Throwable failure, Remedies remedies) {
    if (isStop(failure)) {
      return "The run was stopped. What it had published is whole; run again to finish.";
    }
    if (failure instanceof LadleException known) {
      String message = String.valueOf(known.getMessage());
      Problem problem = known.problem();
      return problem == null ? message : remedies.after(message, problem, known.values());
    }
    if (failure instanceof UncheckedIOException unchecked) {
      return explain(requireNonNull(unchecked.getCause()), remedies);
    }
    if (failure instanceof OutOfMemoryError) {
      return remedies.after("Java ran out of memory.", Problem.OUT_OF_MEMORY, List.of());
    }
    if (failure instanceof IOException io) {
      return explain(io);
    }
    return "Internal error: " + failure + ". Run again with --verbose and report the stack trace.";
  }

  private static String explain(IOException failure) {

    String reason = Storage.reason(failure);
    String lowerCase = reason.toLowerCase(Locale.ROOT);
    if (lowerCase.contains("no space left") || lowerCase.contains("quota")) {
      return "The target is full: " + reason + ". Free space or raise the quota, and run again.";
    }
    return "A file could not be read or written: "
        + reason
        + ". Check the path, this user's rights and that the file system is up, and run again.";
  }

  /** True if the process has been told to stop, whatever that made fail. */
  public static boolean isStop(Throwable failure) {
    return Thread.currentThread().isInterrupted()
        || failure.getClass() == InterruptedIOException.class
        || (failure instanceof UncheckedIOException unchecked
            && isStop(requireNonNull(unchecked.getCause())));
  }

  public static String stackTrace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }
}
