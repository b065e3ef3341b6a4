package dev.ladle.spark;

import dev.ladle.mysql.Database;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.storage.Delegation;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Hands tasks to a Spark application, which starts when the first of them is due. */
final class SparkEngine implements Engine, Closeable {
  private final Submission submission;
  private final Delegation delegation = new Delegation();
  private volatile @Nullable Application application;
  private Messages.@Nullable Greeting cluster;

  SparkEngine(Submission submission) {
    this.submission = submission;
  }

  /** The plan is the local engine's: a task for about each file, however large the cluster. */
  @Override
  public int slots() {
    return Engine.Threads.ofThisMachine().slots();
  }

  @Override
  public <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here)
      throws IOException {
    if (tasks.isEmpty()) {
      return List.of();
    }
    Cargo cargo = new Cargo(delegation);
    List<byte[]> packed = new ArrayList<>();
    for (Task<R> task : tasks) {
      packed.add(cargo.pack(task));
    }
    Application spark = start(cargo, here.reporter());
    String name = tasks.get(0).getClass().getSimpleName();
    if (cargo.databases().isEmpty()) {
      return runJob(spark, new Messages.Job(name, packed), here);
    }
    cargo.databases().forEach(Database::releaseIdle);
    // Spark cannot limit how many of a job's tasks run at once. So each read is a job of its own,
    // on which Spark also never speculates.
    return Tasks.run(
        packed,
        atOnce,
        task -> this.<R>runJob(spark, new Messages.Job(name, List.of(task)), here).get(0));
  }

  private synchronized Application start(Cargo cargo, Reporter reporter) throws IOException {
    Optional.ofNullable(submission.master()).ifPresent(cargo::checkPaths);
    Application spark = application;

    if (spark == null) {
      reporter.notice("Starting Spark.");
      spark = new Application(submission, reporter);
      application = spark;
    }
    if (cluster == null) {
      cluster = spark.awaitStart();
      reporter.notice(
          "Running as Spark application "
              + cluster.application()
              + " on "
              + cluster.master()
              + ".");
    }
    cargo.checkPaths(cluster.master());
    for (Database database : cargo.databases()) {
      Cargo.checkReachable(database.login(), cluster);
    }
    return spark;
  }

  @SuppressWarnings("unchecked") // Each result is what its own task returned.
  private <R> List<R> runJob(Application spark, Messages.Job job, Attempt here) throws IOException {
    AtomicLong shown = new AtomicLong();
    LongConsumer show = total -> here.advance(total - shown.getAndSet(total));
    List<R> results = new ArrayList<>();
    long rows = 0;
    for (byte[] encoded : spark.run(job, show)) {
      Outcome outcome =
          (Outcome)
              Codec.decode(
                  encoded,
                  value ->
                      value instanceof Delegation.Address address
                          ? delegation.resolve(address)
                          : value);
      outcome.notices().forEach(here.reporter()::notice);
      outcome.warnings().forEach(here.reporter()::warning);
      rows += outcome.rows();
      results.add((R) outcome.result());
    }
    show.accept(rows);
    return results;
  }

  @Override
  public void close() throws IOException {
    try (delegation) {
      Application spark = application;
      if (spark != null) {
        spark.close();
      }
    }
  }
}
