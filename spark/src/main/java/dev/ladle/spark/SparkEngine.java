package dev.ladle.spark;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Delegation;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Hands tasks to a Spark application, which starts when the first of them is due. */
final class SparkEngine implements Engine, Closeable {
  /** Each job takes the credentials of its start, so none may last too long. */
  private static final int TASKS_PER_JOB = 1024;

  private static final int RENEWALS = 3;

  private final Submission submission;
  private final Delegation delegation = new Delegation();
  private volatile @Nullable SparkApplication application;
  private Messages.@Nullable Greeting cluster;

  SparkEngine(Submission submission) {
    this.submission = submission;
  }

  @Override
  public <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here)
      throws IOException {
    if (tasks.isEmpty()) {
      return List.of();
    }
    TaskEncoder first = new TaskEncoder(delegation);
    first.pack(tasks.get(0));
    start(first, here.reporter());
    first.databases().forEach(SourceDatabase::releaseIdle);
    // Spark cannot limit how many of a job's tasks run at once. So each read is a job of its own,
    // on which Spark also never speculates.
    boolean reads = !first.databases().isEmpty();
    int size = reads ? 1 : TASKS_PER_JOB;
    return Tasks.run(
            IntStream.iterate(0, from -> from < tasks.size(), from -> from + size).boxed().toList(),
            reads ? atOnce : 1,
            from ->
                this.<R>runRenewing(tasks.subList(from, Math.min(tasks.size(), from + size)), here))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /** A job whose credentials may have expired is run again with new ones. */
  private <R> List<R> runRenewing(List<? extends Task<R>> tasks, Attempt here) throws IOException {
    for (int renewals = 0; ; renewals++) {
      TaskEncoder encoder = new TaskEncoder(delegation);

      List<byte[]> packed = new ArrayList<>();
      for (Task<R> task : tasks) {
        packed.add(encoder.pack(task));
      }
      SparkApplication spark = start(encoder, here.reporter());
      try {
        return runJob(
            spark,
            new Messages.Job(tasks.get(0).getClass().getSimpleName(), packed),
            encoder,
            here);
      } catch (IOException | LadleException e) {
        Tasks.checkNotStopped();
        if (renewals == RENEWALS || !encoder.isOutdated()) {
          throw e;
        }
      }
    }
  }

  private synchronized SparkApplication start(TaskEncoder encoder, Reporter reporter)
      throws IOException {
    Optional.ofNullable(submission.master()).ifPresent(encoder::checkPaths);
    SparkApplication spark = application;

    if (spark == null) {
      reporter.notice("Starting Spark.");
      spark = new SparkApplication(submission, reporter);
      application = spark;
    }
    if (cluster == null) {
      cluster = spark.awaitStart();
      reporter.notice(
          "Running as Spark application %s on %s.", cluster.application(), cluster.master());
    }
    encoder.checkPaths(cluster.master());
    for (SourceDatabase database : encoder.databases()) {
      TaskEncoder.checkReachable(database.login(), cluster);
    }
    return spark;
  }

  @SuppressWarnings("unchecked") // Each result is what its own task returned.
  private <R> List<R> runJob(
      SparkApplication spark, Messages.Job job, TaskEncoder encoder, Attempt here)
      throws IOException {
    AtomicLong shown = new AtomicLong();
    LongConsumer show = total -> here.advance(total - shown.getAndSet(total));
    List<R> results = new ArrayList<>();
    long rows = 0;
    for (byte[] encoded : spark.run(job, show)) {
      TaskOutcome outcome =
          (TaskOutcome)
              Codec.decode(
                  encoded,
                  value ->
                      value instanceof Delegation.Address address
                          ? encoder.resolve(address)
                          : value);
      outcome.notices().forEach(here.reporter()::notice);
      outcome
          .warnings()
          .forEach(warned -> here.reporter().warning(warned.kind(), warned.message()));
      rows += outcome.rows();
      results.add((R) outcome.result());
    }
    show.accept(rows);
    return results;
  }

  @Override
  public void close() throws IOException {
    try (delegation) {
      SparkApplication spark = application;
      if (spark != null) {
        spark.close();
      }
    }
  }
}
