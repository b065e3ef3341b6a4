package dev.ladle.tables.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditTest {
  private static Audit after(Audit before, int day, Integer next) {
    return before.after(
        new Audit.Turn(
            Instant.ofEpochSecond(day),
            LocalDate.ofEpochDay(day),
            1,
            next == null ? null : new Audit.Place("", "key", List.of(next.toString()))),
        place -> Integer.parseInt(place.values().get(0)) <= next);
  }

  /** The model notes for each of 100 rows when it was last compared. */
  @Test
  void everyRowHasBeenCheckedSinceTheOldestOnesTurn() {
    Random random = new Random(1);
    Audit audit = Audit.NONE;
    int[] checkedAt = new int[100];
    for (int day = 1, from = 0; day < 500; day++) {
      int to = Math.min(100, from + 1 + random.nextInt(40));
      Arrays.fill(checkedAt, from, to, day);
      audit = after(audit, day, to == 100 ? null : to);
      from = to % 100;
      assertThat(audit.since().map(Instant::getEpochSecond).orElse(0L))
          .isEqualTo(IntStream.of(checkedAt).min().orElseThrow());
    }
  }
}
