package dev.ladle.pipeline.imports;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.Sorter;
import dev.ladle.tables.Partition;
import dev.ladle.tables.directory.AppendingWrite;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.hive.PartitionValues;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Divides rows among the partitions that their own values name, and adds them there. */
record DynamicPartitions(ImportTarget destination, ImportLayout rows, RunContext context) {
  private static final int MAX_PARTITIONS = 10_000;

  /** Sorting first keeps one file open at a time, however many partitions there are. */
  private Map<List<String>, Part> divide(Dataset read, PartSpec spec) throws IOException {
    Map<List<String>, Part> parts = new LinkedHashMap<>();
    SortedInput sorted =
        new Sorter(context, spec.directory(), MergeSizing.of(context.memory()))
            .sort(read, Ordering.keepingRepeats(read.schema(), rows.dynamic()))
            .sorted();
    try (Cursor cursor = sorted.cursor(KeyRange.ALL)) {
      while (!cursor.atEnd()) {
        Batch first = cursor.keys().copy(cursor.row(), cursor.row() + 1);
        List<String> values = valuesOf(first);
        if (parts.size() == MAX_PARTITIONS) {
          throw new LadleException(
              "The rows name over %s partitions, so nothing was published. Check that %s is the"
                  + " right column, or import fewer at a time.",
              Words.number(MAX_PARTITIONS), String.join(", ", rows.dynamic()));
        }
        if (parts.containsKey(values)) {
          throw new LadleException(
              "%s holds both NULL and empty text, which Hive cannot tell apart in a partition's"
                  + " name. Select one in place of the other, in --query.",
              String.join(" or ", rows.dynamic()));
        }
        try (PartWriter out = new PartWriter(spec, ".part-" + parts.size())) {
          Batch waiting = new Batch(spec.schema());
          for (; !cursor.atEnd() && cursor.compareTo(first, 0) == 0; cursor.advance()) {
            waiting.addRow(cursor.rows(), cursor.row());
            if (BatchLimit.STEP.fullness(waiting) >= 1) {
              flush(waiting, out);
            }
          }
          flush(waiting, out);
          parts.put(values, out.finish());
        }
      }
    }
    return parts;
  }

  private static void flush(Batch waiting, PartWriter out) throws IOException {
    out.append(waiting, 0, waiting.size());
    out.endOfBatch();
    waiting.clear();
  }

  private static List<String> valuesOf(Batch key) {
    return IntStream.range(0, key.schema().size())
        .mapToObj(key::column)
        .map(
            value ->
                value.isNull(0) || value.bytes(0).length == 0
                    ? PartitionValues.OF_NULL
                    : ValuePrinter.show(value, 0))
        .toList();
  }

  /** Every partition is written and checked before the first is published. */
  List<Partition> publish(Dataset read, Location scratch, Provenance provenance)
      throws IOException {
    Map<List<String>, Part> parts =
        divide(read, new PartSpec(scratch, rows.format(), rows.schema(), List.of()));
    Part.warnOfValuesLikeNull(List.copyOf(parts.values()), context.reporter());
    for (List<String> values : parts.keySet()) {
      ImportWrite.preview(
          destination.partition(values).preview().orElseThrow(),
          IfExists.APPEND,
          rows,
          Reporter.NONE);
    }
    List<Partition> published = new ArrayList<>();
    for (Map.Entry<List<String>, Part> part : parts.entrySet()) {
      try {
        published.add(
            add(destination.partition(part.getKey()), scratch, part.getValue(), provenance));
      } catch (LadleException | IOException e) {
        throw new LadleException(
                e,
                "%s The first %s of %s, in the order of their values and before %s, have their rows"
                    + " already: leave those out when you run again.",
                Words.sentence(Storage.reason(e)),
                Words.count(published.size(), "partition"),
                parts.size(),
                String.join("/", part.getKey()))
            .like(e);
      }
    }
    return published;
  }

  private Partition add(ImportTarget partition, Location scratch, Part part, Provenance provenance)
      throws IOException {
    try (Staging staging =
        Staging.beginBesideOthers(partition.preview().orElseThrow(), context.reporter())) {
      AppendingWrite.recover(staging);
      ImportWrite write = ImportWrite.choose(staging, IfExists.APPEND, rows, context.reporter());
      PartSpec spec = new PartSpec(write.directory(), rows.format(), rows.schema(), List.of());
      scratch.child(part.file().name()).renameTo(spec.directory().child(part.file().name()));
      return write.commit(
          spec,
          new ReadResult(List.of(part), ValueLosses.NONE, Consistency.PER_SPLIT),
          provenance,
          partition,
          context);
    }
  }
}
