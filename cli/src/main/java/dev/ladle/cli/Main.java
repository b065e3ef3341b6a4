package dev.ladle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.extractor.registry.Sources;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The {@code ladle} program. */
public final class Main {
  private static final Duration TIME_TO_CLEAR_UP = Duration.ofSeconds(20);

  private Main() {}

  public static void main(String[] arguments) {

    CountDownLatch ended = new CountDownLatch(1);
    Thread main = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main, ended)));
    int exitCode;
    try {
      exitCode =
          new Invocation(System.getenv(), utf8(FileDescriptor.out), utf8(FileDescriptor.err))
              .run(List.of(arguments));
    } finally {
      ended.countDown();
    }
    System.exit(exitCode);
  }

  // Under cron there is no locale, and the JVM's own streams would print ASCII.
  private static PrintWriter utf8(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), false, UTF_8);
  }

  /** On SIGTERM, this lets the run end its queries and delete its staging directory. */
  private static void stop(Thread main, CountDownLatch ended) {
    if (ended.getCount() > 0) {
      main.interrupt();
      Sources.abortInterrupted();
      try {
        ended.await(TIME_TO_CLEAR_UP.toSeconds(), TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
