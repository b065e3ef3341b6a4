package dev.ladle.pipeline.erase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.tables.ForeignChange;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;

/**
 * An erasure puts its own version in the place of another engine's, so that must have changed no
 * other row.
 */
final class ForeignDeletes {
  private ForeignDeletes() {}

  static void accept(Table table, Subjects subjects, Reporter reporter) throws IOException {
    ForeignChange change = table.foreignChange().orElse(null);
    if (change == null) {
      return;
    }
    LongAdder before = new LongAdder();
    LongAdder after = new LongAdder();
    change.before(others(subjects, before));
    change.after(others(subjects, after));
    if (before.sum() != after.sum()) {
      throw new LadleException(
          "Another engine has changed other rows of %s than these, and an erasure would undo that."
              + " Name all the people whom it deleted in one run, or undo its change with ladle"
              + " sync --full.",
          table);
    }
    table.checkUntouched(true, Reporter.NONE);
    reporter.notice("Another engine has changed %s, and only in these rows.", table);
  }

  /** Adds up a digest of each row that is not to be erased. */
  private static Dataset.Visitor others(Subjects subjects, LongAdder sum) {
    Manifest latest = subjects.common().latest();
    Map<Schema, Subjects.Finder> finders = new HashMap<>();
    return rows -> {
      Subjects.Finder finder =
          finders.computeIfAbsent(
              rows.schema(), schema -> subjects.in(latest, schema, latest.format()));
      finder.rows.open(rows::column);
      for (int row = 0; row < rows.size(); row++) {
        if (!finder.matches(row) && !finder.hasKnownKey(row)) {
          Map<String, Object> cells = new TreeMap<>();
          for (int column = 0; column < rows.schema().size(); column++) {
            Object value = finder.rows.values().comparable(rows.column(column), row);
            if (value != null) {
              cells.put(rows.schema().name(column), value);
            }
          }
          sum.add(
              UUID.nameUUIDFromBytes(cells.toString().getBytes(UTF_8)).getLeastSignificantBits());
        }
      }
    };
  }
}
