package dev.ladle.pipeline.plan;

import static java.util.stream.Collectors.joining;

import dev.ladle.pipeline.feed.PeriodPlan;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** All that differs from the latest partition. */
public record TableChanges(List<TableChange> all) {
  public static final TableChanges NONE = new TableChanges(List.of());

  public TableChanges {
    all = List.copyOf(all);
  }

  TableChanges plus(TableChanges others) {
    return new TableChanges(Stream.concat(all.stream(), others.all.stream()).toList());
  }

  TableChanges plus(TableChange other) {
    return plus(new TableChanges(List.of(other)));
  }

  TableChanges only(Predicate<TableChange> wanted) {
    return new TableChanges(all.stream().filter(wanted).toList());
  }

  TableChanges needingFull() {
    return only(change -> change.cost().needsFull());
  }

  public <T extends TableChange> Stream<T> of(Class<T> kind) {
    return all.stream().filter(kind::isInstance).map(kind::cast);
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  boolean has(TableChange.Cost cost) {
    return all.stream().anyMatch(change -> change.cost() == cost);
  }

  /** Returns the columns that old rows have no values for. */
  public List<String> added() {
    return of(TableChange.Added.class).map(TableChange.Added::column).toList();
  }

  /** Returns the columns whose values must be read for every row. */
  public List<String> toFill() {
    return Stream.concat(
            only(change -> change.cost() == TableChange.Cost.FILL).added().stream(),
            of(TableChange.Doubtful.class).map(TableChange.Doubtful::column))
        .toList();
  }

  public PeriodPlan.ShardChanges shards() {
    return new PeriodPlan.ShardChanges(
        of(TableChange.ShardAdded.class).map(TableChange.ShardAdded::shard).toList(),
        of(TableChange.ShardDropped.class).map(TableChange.ShardDropped::shard).toList());
  }

  String words() {
    return all.stream().map(TableChange::words).collect(joining("; "));
  }
}
