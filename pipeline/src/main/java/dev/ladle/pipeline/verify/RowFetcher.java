package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Identity;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.read.Checkpoints;
import dev.ladle.extractor.read.Extractor;
import dev.ladle.extractor.read.ReadOutput;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.pipeline.source.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads rows from every shard into working files, each with one computed number beside it. */
final class RowFetcher {
  /** This names the computed column. No real column's name ends in a space. */
  static final String NOTE = "note ";

  private final ReadOptions reading;
  private final RunContext context;
  private final PartSpec spec;
  private final List<String> names;
  private final List<Part> parts = new ArrayList<>();
  private ValueLosses losses = ValueLosses.NONE;

  RowFetcher(ComparedColumns columns, List<String> names, ReadOptions reading, ScratchSpace scratch)
      throws IOException {
    this.reading = new ReadOptions(reading.readers(), List.of(), false, reading.maxRowsPerSecond());
    this.context = scratch.context();
    this.names = names;
    this.spec = scratch.newFiles(noted(columns.table().first(), names).schema(), columns.key());
  }

  private static RowMapping noted(Shard shard, List<String> names) {
    RowMapping mapping = ComparedColumns.only(shard.mapping(), names);
    SourceColumn note = shard.database().metadata().integerColumn(NOTE);
    return mapping.withColumns(Stream.concat(mapping.columns().stream(), Stream.of(note)).toList());
  }

  void read(Shard shard, List<Sql> splits, Sql note, long expectedRows) throws IOException {
    if (splits.isEmpty()) {
      return;
    }
    ReadPlan plan = plan(shard, names, splits, note, expectedRows, reading);
    ReadOutput output =
        new ReadOutput(noted(shard, names), new Identity(), spec, ".read-" + parts.size() + "-");
    ReadResult read =
        new Extractor(shard.database(), reading, context)
            .read(shard.relation(), plan, output, Checkpoints.NONE);
    parts.addAll(read.parts());
    losses = losses.plus(read.losses());
  }

  private static ReadPlan plan(
      Shard shard,
      List<String> names,
      List<Sql> splits,
      Sql note,
      long expectedRows,
      ReadOptions reading) {
    RowMapping mapping = ComparedColumns.only(shard.mapping(), names);
    Checksums checksums = shard.database().checksums();
    List<Sql> statements =
        splits.stream()
            .map(split -> checksums.select(shard.selection().and(split), mapping, note))
            .toList();
    return new ReadPlan(ReadPlan.share(statements, 2L * reading.readers()), expectedRows);
  }

  /** Returns the tasks that add up the hashes of these splits' rows. */
  static List<SourceSumsTask> summing(
      Shard shard,
      List<String> names,
      List<Sql> splits,
      ReadOptions reading,
      Buckets buckets,
      RowHash hash) {
    List<ReadPlan.Task> tasks = plan(shard, names, splits, Sql.FALSE.asFlag(), 0, reading).tasks();
    long rate = reading.maxRowsPerSecond();
    ReadOptions each =
        new ReadOptions(
            1,
            List.of(),
            false,
            rate == 0
                ? 0
                : Math.max(1, rate / Math.max(1, Math.min(reading.readers(), tasks.size()))));
    return tasks.stream()
        .map(
            task ->
                new SourceSumsTask(
                    shard.database(),
                    task,
                    noted(shard, names),
                    each,
                    buckets.withoutStatements(),
                    hash))
        .toList();
  }

  Dataset finish() throws IOException {
    losses.warnOfLostCharacters(context.reporter());
    return PartAssembler.keepApart(spec, parts, PartNames.unique());
  }
}
