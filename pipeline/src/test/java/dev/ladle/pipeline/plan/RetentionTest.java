package dev.ladle.pipeline.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.model.SyncPeriod;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetentionTest {
  private static List<String> due(Retention retention, boolean open, String... days) {
    NavigableSet<SyncPeriod> finished =
        new TreeSet<>(Stream.of(days).map(SyncPeriod::parse).toList());
    return retention.due(finished, open, finished.last(), true).stream()
        .map(SyncPeriod::toString)
        .toList();
  }

  @Test
  void anOpenPeriodAndTheUnstampedRowsDoNotCount() {
    Retention one = new Retention(1, null, false);

    assertThat(due(one, false, "1970-01-01", "2024-03-01", "2024-03-02"))
        .containsExactly("2024-03-01");
    assertThat(due(one, true, "1970-01-01", "2024-03-01", "2024-03-02")).isEmpty();
  }

  @Test
  void aMonthsLastSnapshotStaysEvenIfItsLastDayWasMissed() {
    assertThat(
            due(
                new Retention(1, null, true),
                false,
                "2024-01-29",
                "2024-01-30",
                "2024-03-01",
                "2024-03-02"))
        .containsExactly("2024-01-29", "2024-03-01");
  }

  @Test
  void aCountOfIncrementsRemovesNoSnapshot() {
    assertThat(due(new Retention(null, 1, false), false, "2024-03-01", "2024-03-02")).isEmpty();
  }
}
