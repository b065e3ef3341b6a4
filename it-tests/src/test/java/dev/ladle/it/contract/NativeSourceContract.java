package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a database with a reader of its own must do beyond what plain JDBC can. */
abstract class NativeSourceContract extends SourceDatabaseContract {
  @Test
  void aSharedSnapshotDoesNotSeeLaterWrites() throws Exception {
    List<Sql> splits = splits();
    try (SourceDatabase.SharedSnapshot snapshot =
        database.sharedSnapshot(table, 2, Reporter.NONE)) {
      execute("DELETE FROM " + TABLE + " WHERE id > 1");
      for (int reader = 0; reader < snapshot.readers(); reader++) {
        assertThat(snapshot.read(each -> read(each, splits)).size()).isEqualTo(ROWS);
      }
    }
  }

  @Test
  void aWatchNoticesAReplacedTableAndNoOrdinaryWrite() throws Exception {
    try (SourceDatabase.TableWatch watch = database.watch(table)) {
      execute("DELETE FROM " + TABLE + " WHERE id = 1");
      assertThat(watch.sawReplacement()).isFalse();
    }
    try (SourceDatabase.TableWatch watch = database.watch(table)) {
      execute("TRUNCATE TABLE " + TABLE);
      assertThat(watch.sawReplacement()).isTrue();
    }
  }

  @Test
  void checksumsDifferInNoOtherBucket() throws Exception {
    assertThat(bucketsThatDifferAfterAnUpdate().stream()).containsExactly(1);
  }
}
