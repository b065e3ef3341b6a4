package dev.ladle.tables;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Waits;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.tables.manifest.ColumnIds;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One change of a partition, together with its increment if it has one. Every command commits
 * through this class. Readers see nothing before the commit, and closing it without one leaves all
 * as it was.
 */
public final class Transaction implements Closeable {
  /** One partition that it writes. */
  public static final class Side {
    private final PendingWrite write;
    private @Nullable Manifest staged;
    private @Nullable Partition kept;

    private Side(PendingWrite write) {
      this.write = write;
    }

    public Workspace files() {
      return write;
    }

    /** Returns where the partition will be. */
    public Location target() {
      return write.target();
    }

    /** Returns the partition that the commit will replace, if Ladle wrote one there. */
    public Optional<Partition> previous() throws IOException {
      return write.previous();
    }

    /** Says what the partition will hold, and returns it as it can be read before the commit. */
    public Partition stage(
        Dataset rows, Counts counts, Provenance provenance, @Nullable ColumnIds ids)
        throws IOException {
      Location directory = write.directory();
      staged = Manifest.of(rows.moveTo(directory), counts, provenance).withIds(ids);
      return new Partition(directory, staged);
    }

    /** Says that the partition which is there stays as it is. */
    public void keep() throws IOException {
      kept = write.previous().orElseThrow();
    }

    private Partition commit(Tasks.Work<Manifest, Partition> publish) throws IOException {
      return kept != null ? kept : publish.run(requireNonNull(staged, "nothing was staged"));
    }
  }

  /** What was published. */
  public record Committed(Partition partition, @Nullable Partition increment) {}

  private final List<Lock> locks = new ArrayList<>();
  private final Side main;
  private @Nullable Side increment;

  /** Takes over the write of a directory that holds its own lock. */
  public Transaction(PendingWrite write) {
    main = new Side(write);
  }

  public static Transaction begin(Table table, PeriodPartition place, Lock lock, Reporter reporter)
      throws IOException {
    Transaction transaction = new Transaction(table.begin(place, reporter));
    transaction.locks.add(lock);
    return transaction;
  }

  public Side partition() {
    return main;
  }

  /** Adds the period's increment. */
  public Side beginIncrement(Table increments, PeriodPartition place, Lock lock, Reporter reporter)
      throws IOException {
    increment = new Side(increments.begin(place, reporter));
    locks.add(lock);
    return increment;
  }

  /**
   * Publishes what was staged. A failure leaves the outcome unknown, so nothing is deleted for it.
   * The next writer finds each partition whole: the old one or the new.
   */
  public Committed commit() throws IOException {
    return commit(main.write::commit);
  }

  /** The same, with the source's comments and the engine for any tasks. */
  public Committed commit(Comments comments, RunContext context) throws IOException {
    return commit(manifest -> main.write.commit(manifest, comments, context));
  }

  private Committed commit(Tasks.Work<Manifest, Partition> publish) throws IOException {
    // Each side holds its partition's lock by now, so a run that takes the table later takes that
    // too.
    for (Lock lock : locks) {
      lock.checkHeld();
    }
    // The snapshot marks the period as done, so it is committed last.
    Waits.Wait wait = Waits.on(() -> "the storage or its catalog to commit");
    try (wait) {
      Partition changes = increment == null ? null : increment.commit(increment.write::commit);
      return new Committed(main.commit(publish), changes);
    }
  }

  /** Stages and publishes a partition that has no increment. */
  public Partition commit(
      Dataset rows, Counts counts, Provenance provenance, @Nullable ColumnIds ids)
      throws IOException {
    main.stage(rows, counts, provenance, ids);
    return commit().partition;
  }

  @Override
  public void close() throws IOException {
    try (main.write) {
      if (increment != null) {
        increment.write.close();
      }
    }
  }
}
