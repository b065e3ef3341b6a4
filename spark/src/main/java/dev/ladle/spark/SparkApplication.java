package dev.ladle.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.TransientException;
import dev.ladle.common.storage.LocalLocation;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;

/** The running spark-submit process, as Ladle sees it. */
final class SparkApplication implements Closeable {
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(20);
  private static final Pattern NAMES_A_FAILURE =
      Pattern.compile("^(Error|Exception in thread).*|.* ERROR .*");

  // Only its owner can enter a temporary directory.
  private final Path directory = Files.createTempDirectory("ladle-spark");
  private final Path socket = directory.resolve("driver");
  private final Process process;
  private final CountDownLatch logEnded = new CountDownLatch(1);
  private volatile String lastFailure = "it printed nothing";

  SparkApplication(Submission submission, Reporter reporter) throws IOException {
    process = submission.command(socket).start();
    Background.run(() -> follow(submission.request().verbose() ? reporter::notice : line -> {}));
  }

  private void follow(Consumer<String> log) {
    boolean failed = false;
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        log.accept(line);
        boolean names = NAMES_A_FAILURE.matcher(line).matches();
        if (names || (!failed && !line.isBlank())) {
          lastFailure = line;
        }
        failed |= names;
      }
    } catch (IOException expected) {
      // The process was destroyed.
    } finally {
      logEnded.countDown();
    }
  }

  /** The driver gives up if the cluster keeps the application queued for too long. */
  Messages.Greeting awaitStart() throws IOException {
    while (!Files.exists(socket)) {
      if (!process.isAlive()) {
        IOException exit = new IOException("spark-submit exited with " + process.exitValue());
        throw process.exitValue() == Submission.NEVER_STARTED
            ? new TransientException(
                "Spark did not start the application in time. " + Submission.WAIT_REMEDY, exit)
            : ended("could not start", exit);
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      Tasks.checkNotStopped();
    }
    try (Channel driver = connect()) {
      return (Messages.Greeting) driver.receive();
    }
  }

  private Channel connect() throws IOException {
    return new Channel(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
  }

  /** {@code rowsDone} receives the job's total so far. An interrupt cancels the job. */
  List<byte[]> run(Messages.Job job, LongConsumer rowsDone) throws IOException {
    Object answer;
    try (Channel driver = connect()) {
      driver.receive();
      driver.send(job);
      for (answer = driver.receive(); answer instanceof Long rows; answer = driver.receive()) {
        rowsDone.accept(rows);
      }
    } catch (ClosedByInterruptException e) {
      throw e;
    } catch (IOException e) {
      throw ended("stopped in mid-run", e);
    }
    if (answer instanceof Messages.Failure failure) {
      failure.rethrow();
    }
    return ((Messages.Done) answer).outcomes();
  }

  private LadleException ended(String how, IOException cause) throws IOException {
    try {
      boolean unused = logEnded.await(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Tasks.checkNotStopped();
    return new TransientException(
        "Spark "
            + how
            + ": "
            + lastFailure
                .replaceFirst("^Exception in thread \"main\" ", "")
                .replaceFirst("\\.$", "")
            + ". Check --master and --conf, and that Spark runs on Java 17 or later; --verbose"
            + " shows its log.",
        cause);
  }

  @Override
  public void close() throws IOException {
    try {
      process.getOutputStream().close();
      if (!process.waitFor(TIME_TO_STOP.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      new LocalLocation(directory).delete();
    }
  }
}
