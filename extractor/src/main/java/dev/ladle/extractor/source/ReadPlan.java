package dev.ladle.extractor.source;

import dev.ladle.extractor.schema.Sql;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Independent, repeatable tasks that together read each selected row once.
 *
 * @param rows an estimate
 */
public record ReadPlan(List<Task> tasks, long rows) {
  /** Consecutive splits, each a short statement, that go to one file. */
  public record Task(int number, List<Sql> splits) {}

  /** What decides the number of files. */
  public enum FileCount {
    BY_BYTES,
    /** At most one for each reader, as Sqoop writes them. */
    BY_READER
  }

  /** Shares the statements out in order, among at most {@code most} tasks. */
  public static List<Task> share(List<Sql> splits, long most) {
    long tasks = Math.min(splits.size(), most);
    return IntStream.range(0, (int) tasks)
        .mapToObj(
            task ->
                new Task(
                    task,
                    splits.subList(
                        (int) (splits.size() * (long) task / tasks),
                        (int) (splits.size() * (task + 1L) / tasks))))
        .toList();
  }

  public int splits() {
    return tasks.stream().mapToInt(task -> task.splits.size()).sum();
  }

  /** Returns the splits as people read them. */
  public List<String> statements() {
    return tasks.stream().flatMap(task -> task.splits.stream()).map(Sql::toString).toList();
  }

  public ReadPlan withoutValues() {
    return new ReadPlan(
        tasks.stream()
            .map(
                task ->
                    new Task(
                        task.number,
                        task.splits.stream()
                            .map(split -> new Sql(split.text(), List.of()))
                            .toList()))
            .toList(),
        rows);
  }
}
