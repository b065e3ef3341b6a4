package dev.ladle.sync;

import dev.ladle.partition.ForeignText;
import dev.ladle.table.DayLayout;
import dev.ladle.table.DayTable;
import dev.ladle.table.SourceTable;
import java.io.IOException;

/** Where readers learn of a table's partitions. By default, nowhere. */
public interface Registry extends AutoCloseable {
  Registry NONE = new Registry() {};

  default boolean isHive() {
    return false;
  }

  /** The directories, as tables that exist already have them. */
  default SyncRequest.Target locate(SyncRequest.Target asked) {
    return asked;
  }

  /** What is known about another tool's text snapshot. */
  default ForeignText describe(ForeignText given) {
    return given;
  }

  /** The form in which the table of snapshots can show the wanted one. */
  default Form snapshotForm(SourceTable table, Form wanted, DayLayout layout) {
    return wanted;
  }

  default Form incrementForm(SourceTable table, Form wanted, DayLayout layout) {
    return wanted;
  }

  /** Creates or alters the tables. */
  default void prepare(SyncPlan plan) {}

  /** Makes the tables show what has been published. */
  default void update(SyncPlan plan) throws IOException {}

  default void forget(DayTable directory, DayTable.Partition partition) {}

  @Override
  default void close() {}
}
