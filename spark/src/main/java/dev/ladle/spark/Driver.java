package dev.ladle.spark;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.TransientException;
import dev.ladle.common.run.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.LongAccumulator;

/** What spark-submit starts. It runs each job that arrives on the socket named by its argument. */
public final class Driver {
  private final JavaSparkContext spark;
  private final Duration patience;

  private Driver(JavaSparkContext spark, Duration patience) {
    this.patience = patience;
    this.spark = spark;
  }

  public static void main(String[] arguments) throws IOException {
    Background.run(Driver::exitWithLadle);
    SparkConf settings = new SparkConf();
    settings.remove(Submission.SPECULATES_ON_SINGLE_TASKS);
    // Only byte arrays travel, and a site's Kryo may insist on registered classes.
    settings.set("spark.serializer", "org.apache.spark.serializer.JavaSerializer");
    Duration patience =
        Duration.ofSeconds(settings.getTimeAsSeconds(Submission.WAIT_SETTING, "10min"));
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    Background.run(
        () -> {
          if (!started.completeOnTimeout(false, patience.toSeconds(), TimeUnit.SECONDS).join()) {
            System.exit(Submission.NEVER_STARTED);
          }
        });
    Driver driver = new Driver(new JavaSparkContext(settings), patience);
    started.complete(true);

    Path socket = Path.of(arguments[0]);
    Path unready = socket.resolveSibling("new");
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      server.bind(UnixDomainSocketAddress.of(unready), 1024);
      Files.move(unready, socket);
      while (server.isOpen()) {
        SocketChannel connection = server.accept();
        Background.run(() -> driver.serve(connection));
      }
    }
  }

  /**
   * Standard input ends when Ladle does, even if it is killed. Spark's exit hook stops the rest.
   */
  private static void exitWithLadle() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException expected) {
      // A broken pipe also means that Ladle has ended.
    }
    System.exit(0);
  }

  private void serve(SocketChannel connection) {
    try (connection;
        Channel ladle = new Channel(connection)) {
      boolean oneMachine =
          InetAddress.getByName(spark.getConf().get("spark.driver.host")).isLoopbackAddress();
      ladle.send(new Messages.Greeting(spark.sc().applicationId(), spark.master(), oneMachine));
      Messages.Job job = (Messages.Job) ladle.receive();
      try {
        ladle.send(run(job, ladle));
      } catch (ExecutionException e) {
        ladle.send(failureIn(e));
      } catch (RuntimeException e) {
        ladle.send(new Messages.Failure(e));
      }
    } catch (IOException | InterruptedException expected) {
      // Ladle hung up, which is how it cancels a job.
    }
  }

  private Messages.Done run(Messages.Job job, Channel ladle)
      throws IOException, ExecutionException, InterruptedException {
    spark.setJobGroup(
        UUID.randomUUID().toString(), job.description(), /* interruptOnCancel= */ true);
    LongAccumulator rows = spark.sc().longAccumulator("rows");
    // A partition's data goes straight to its executor. A broadcast could put the password on disk.
    JavaFutureAction<List<byte[]>> outcomes =
        spark.parallelize(job.tasks(), job.tasks().size()).map(new Worker(rows)).collectAsync();
    long lastSeen = System.nanoTime();
    try {
      while (true) {
        try {
          return new Messages.Done(new ArrayList<>(outcomes.get(500, TimeUnit.MILLISECONDS)));
        } catch (TimeoutException stillRunning) {
          ladle.send(rows.value());
          // The list includes the driver.
          if (spark.isLocal() || spark.sc().statusTracker().getExecutorInfos().length > 1) {
            lastSeen = System.nanoTime();
          } else if (System.nanoTime() - lastSeen > patience.toNanos()) {
            throw new TransientException(
                "Spark had no executor for "
                    + Words.count(patience.toSeconds(), "second")
                    + ". "
                    + Submission.WAIT_REMEDY,
                stillRunning);
          }
        }
      }
    } finally {
      outcomes.cancel(true);
    }
  }

  private static Messages.Failure failureIn(ExecutionException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Messages.Failure ofTask) {
        return ofTask;
      }
    }
    return new Messages.Failure(requireNonNullElse(failure.getCause(), failure));
  }
}
