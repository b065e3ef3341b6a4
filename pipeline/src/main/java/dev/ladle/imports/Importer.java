package dev.ladle.imports;

import dev.ladle.extract.Checkpoints;
import dev.ladle.extract.Extracted;
import dev.ladle.extract.Extractor;
import dev.ladle.extract.Planner;
import dev.ladle.extract.ReadOptions;
import dev.ladle.extract.ReadPlan;
import dev.ladle.extract.Selection;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.partition.Assembler;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Runs imports. */
public record Importer(Database database, Engine engine, Reporter reporter) {
  public Published run(
      ImportSource source, ReadOptions options, Encoding encoding, Location target, boolean replace)
      throws IOException {
    Instant startedAt = Instant.now();
    Selection selection = source.select(database);
    Relation relation = selection.relation();
    Rows rows = encoding.apply(database, relation, source.columns());
    Extractor extractor = new Extractor(database, options, engine, reporter);
    boolean parquet = rows.format().isParquet();
    ReadPlan plan =
        extractor.plan(
            selection,
            rows.mapping(),
            relation.require(
                options.splitBy().isEmpty() ? relation.naturalKey() : options.splitBy(),
                "--split-by"),
            parquet ? Planner.FileCount.BY_BYTES : Planner.FileCount.BY_READER);
    try (Staging staging = Staging.begin(target, reporter)) {
      staging.checkFree(replace);
      PartSpec spec = rows.spec(staging.directory(), relation);
      Extracted read =
          extractor.read(relation, plan, rows.mapping(), spec, ".read-", Checkpoints.NONE);
      read.warn(reporter);
      Dataset data =
          parquet
              ? Assembler.pack(spec, read.parts(), PartNames.unique(), engine.slots())
              : Assembler.keepApart(spec, read.parts(), PartNames.IMPORTED_TEXT);
      return staging.publish(
          Manifest.of(data, read.counts(), Provenance.ofFiles("import", startedAt, List.of())));
    }
  }
}
