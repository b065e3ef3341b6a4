package dev.ladle.verify;

import dev.ladle.extract.Checkpoints;
import dev.ladle.extract.Extracted;
import dev.ladle.extract.Extractor;
import dev.ladle.extract.ReadOptions;
import dev.ladle.extract.ReadPlan;
import dev.ladle.mapping.Losses;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.partition.Assembler;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Part;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.run.Reporter;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads rows from every shard into working files, each with one computed number beside it. */
final class Fetcher {
  /** The computed column. No name in MySQL ends in a space. */
  static final String NOTE = "note ";

  private final ReadOptions reading;
  private final Reporter reporter;
  private final PartSpec spec;
  private final List<String> names;
  private final List<Part> parts = new ArrayList<>();
  private Losses losses = Losses.NONE;

  Fetcher(
      Columns columns, List<String> names, ReadOptions reading, Scratch scratch, Reporter reporter)
      throws IOException {
    this.reading = new ReadOptions(reading.readers(), List.of(), false, reading.maxRowsPerSecond());
    this.reporter = reporter;
    this.names = names;
    this.spec =
        scratch.newFiles(
            noted(Columns.only(columns.table().first().mapping(), names)).schema(), columns.key());
  }

  private static RowMapping noted(RowMapping mapping) {
    return mapping.withColumns(
        Stream.concat(
                mapping.columns().stream(), Stream.of(SourceColumn.computed(NOTE, "0", "bigint")))
            .toList());
  }

  /** One statement for each of the {@code splits}. */
  void read(Shard shard, List<Sql> splits, Sql note, long expectedRows) throws IOException {
    if (splits.isEmpty()) {
      return;
    }
    RowMapping mapping = Columns.only(shard.mapping(), names);
    Sql selected = Sql.of(mapping.selectList() + ", ").then(note);
    List<Sql> statements =
        splits.stream().map(split -> shard.selection().and(split).select(selected)).toList();
    ReadPlan plan = new ReadPlan(ReadPlan.share(statements, 2L * reading.readers()), expectedRows);
    Extracted read =
        new Extractor(shard.database(), reading, Scratch.ENGINE, reporter)
            .read(
                shard.relation(),
                plan,
                noted(mapping),
                spec,
                ".read-" + parts.size() + "-",
                Checkpoints.NONE);
    parts.addAll(read.parts());
    losses = losses.plus(read.losses());
  }

  Dataset finish() throws IOException {
    losses.warnOfLostCharacters(reporter);
    return Assembler.keepApart(spec, parts, PartNames.unique());
  }
}
