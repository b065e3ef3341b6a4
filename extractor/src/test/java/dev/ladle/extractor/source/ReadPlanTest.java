package dev.ladle.extractor.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.extractor.schema.Sql;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReadPlanTest {
  @Test
  void tasksShareEverySplitOnceAndInOrder() {
    Random random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      List<Sql> splits =
          IntStream.rangeClosed(0, random.nextInt(50)).mapToObj(i -> Sql.of("?", i)).toList();
      int most = 1 + random.nextInt(20);
      List<ReadPlan.Task> tasks = ReadPlan.share(splits, most);
      assertThat(tasks)
          .hasSize(Math.min(most, splits.size()))
          .noneMatch(task -> task.splits().isEmpty());
      assertThat(tasks.stream().flatMap(task -> task.splits().stream())).isEqualTo(splits);
    }
  }
}
