package dev.ladle.extract;

import dev.ladle.mysql.Sql;
import java.util.List;

/**
 * Independent, repeatable tasks that together read each selected row once.
 *
 * @param rows an estimate
 */
public record ReadPlan(List<Task> tasks, long rows) {
  /** Consecutive splits, each a short statement, that go to one file. */
  public record Task(int number, List<Sql> splits) {}

  public int splits() {
    return tasks.stream().mapToInt(task -> task.splits.size()).sum();
  }
}
