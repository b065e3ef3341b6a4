package dev.ladle.merger.update;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Renamer;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.merger.condition.Assignments;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.condition.HiddenValues;
import dev.ladle.merger.edit.BatchEditor;
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.edit.RowView;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedReader;
import dev.ladle.merger.sort.Sorter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One UPDATE or DELETE, applied to a dataset file by file.
 *
 * @param assignments empty to delete the rows
 * @param names the statement's names for the stored columns that have others
 * @param hidden by the statement's names
 */
public record RowEdit(
    String where, List<String> assignments, Map<String, String> names, HiddenValues hidden) {
  public RowEdit(String where, List<String> assignments) {
    this(where, assignments, Map.of(), HiddenValues.NONE);
  }

  public RowEdit on(Map<String, String> otherNames, HiddenValues masked) {
    return new RowEdit(where, assignments, otherNames, masked);
  }

  private record Edited(Part part, Counts counts) {}

  /** A partition's new files, and what happened to its rows. */
  public record Result(Dataset data, Counts counts) {}

  public String command() {
    return assignments.isEmpty() ? "delete" : "update";
  }

  public Counts count(Dataset data, RunContext context) throws IOException {
    Visitor check = new Visitor(data);
    List<Counts> files =
        Tasks.run(
            data.files(),
            context.threads(),
            file -> {
              Visitor visitor = new Visitor(data);
              try (BatchReader in = data.read(file)) {
                for (Batch rows = in.next(); rows != null; rows = in.next()) {
                  visitor.visit(rows, null);
                }
              }
              return visitor.counts();
            });
    return files.stream().reduce(check.counts(), Counts::plus);
  }

  public Result apply(Dataset data, Location directory, RunContext context) throws IOException {
    if (!data.hasSharedFiles()) {
      return rewriteAll(data, directory, context);
    }
    // Other periods use these files too, and each is in order only by itself.
    List<DataFile> files = new ArrayList<>();
    Counts counts = Counts.NONE;
    for (DataFile file : data.files()) {
      Dataset one = data.only(List.of(file));
      Counts own = count(one, context);
      files.addAll(
          own.updated() + own.deleted() == 0
              ? one.files()
              : inOrder(rewriteAll(one, directory, context).data, data.sortedBy(), context)
                  .files());
      counts = counts.plus(own);
    }
    return new Result(
        new Dataset(directory, data.format(), data.schema(), files, data.sortedBy(), false),
        counts);
  }

  /** Another engine's file comes in any order, and Ladle's own must be sorted. */
  private static Dataset inOrder(Dataset rows, List<String> key, RunContext context)
      throws IOException {
    if (key.isEmpty() || rows.isSortedBy(key) || rows.rows() == 0) {
      return rows;
    }
    Location scratch = rows.directory().child(".sort");
    scratch.makeDirectories();
    SortedInput sorted =
        new Sorter(context, scratch, MergeSizing.of(context.memory()))
            .sort(rows, Ordering.unique(rows.schema(), key))
            .sorted();
    PartSpec spec = new PartSpec(rows.directory(), rows.format(), rows.schema(), key);
    Part part;
    try (SortedReader in = sorted.batches(KeyRange.ALL);
        PartWriter out = new PartWriter(spec, ".sorted")) {
      for (LazyBatch batch = in.next(); batch != null; batch = in.next()) {
        out.append(batch.rows(), 0, batch.size());
        out.endOfBatch();
      }
      part = out.finish();
    }
    scratch.delete();
    for (DataFile file : rows.files()) {
      file.in(rows.directory()).delete();
    }
    return PartAssembler.keepApart(spec, List.of(part), PartNames.unique());
  }

  private Result rewriteAll(Dataset data, Location directory, RunContext context)
      throws IOException {
    PartSpec spec = new PartSpec(directory, data.format(), data.schema(), data.sortedBy());
    int threads = context.threads();
    List<Edited> files = Tasks.run(data.files(), threads, file -> rewrite(data, file, spec));
    List<Part> parts = files.stream().map(Edited::part).toList();
    Part.warnOfValuesLikeNull(parts, context.reporter());
    Counts counts = files.stream().map(Edited::counts).reduce(Counts.NONE, Counts::plus);
    Dataset result =
        PartAssembler.pack(
            spec, parts, PartNames.of(data.format(), PartNames.MERGED_TEXT), threads);
    if (result.rows() != counts.read() - counts.deleted()) {
      throw new IllegalStateException(
          "the " + command() + " wrote " + result.rows() + " rows after " + counts);
    }
    return new Result(result, counts);
  }

  private Edited rewrite(Dataset data, DataFile file, PartSpec spec) throws IOException {
    Visitor visitor = new Visitor(data);
    try (Closer closer = new Closer()) {
      PartWriter out = closer.add(new PartWriter(spec, ".edited-" + file.flatName()));
      BatchEditor editor = new BatchEditor(out, data.schema());
      if (data.hasRowGroups()) {
        Projection same = new Projection(data.schema(), data.schema());
        for (RowGroup group : closer.add(data.openGroups(file)).groups()) {
          edit(new LazyBatch(group, same), visitor, editor);
        }
      } else {
        BatchReader in = closer.add(data.read(file));
        for (Batch rows = in.next(); rows != null; rows = in.next()) {
          edit(new LazyBatch(rows), visitor, editor);
        }
      }
      return new Edited(out.finish(), visitor.counts());
    }
  }

  private static void edit(LazyBatch batch, Visitor visitor, BatchEditor editor)
      throws IOException {
    editor.open(batch);
    visitor.visit(batch.rows(), editor);
    editor.endBatch();
  }

  /** The statement, compiled for one dataset and one thread. */
  private final class Visitor {
    private final Predicate<RowView> matches;
    private final Assignments values;
    private final RowView before;
    private final RowView after;
    private long read;
    private long changed;

    Visitor(Dataset data) {
      Schema named = new Renamer(names).schema(data.schema());
      matches = Conditions.compile(where, "--where", named, data.format(), hidden);
      values = new Assignments(assignments, named, data.format());
      before = new RowView(data.schema());
      after = new RowView(data.schema());
      for (String key : data.sortedBy()) {
        if (values.changes(data.schema().indexOf(key))) {
          throw new LadleException(
              "--set changes %s, which is part of the key of %s. Delete the row, and merge it in"
                  + " under its new key.",
              key, data.directory());
        }
      }
    }

    void visit(Batch rows, @Nullable BatchEditor editor) throws IOException {
      read += rows.size();
      for (int row = 0; row < rows.size(); row++) {
        before.pointAt(rows, row);
        if (matches.test(before)) {
          change(rows, row, editor);
        }
      }
    }

    private void change(Batch rows, int row, @Nullable BatchEditor editor) throws IOException {
      // The row is copied, because the editor overwrites it while one column may still be needed
      // for another.
      before.pointAt(rows.copy(row, row + 1), 0);
      after.pointAt(rows, row);
      values.apply(before, after);
      if (assignments.isEmpty() || !after.sameAs(rows, row)) {
        changed++;
        if (editor != null && assignments.isEmpty()) {
          editor.remove(row);
        } else if (editor != null) {
          editor.replace(row, after);
        }
      }
    }

    Counts counts() {
      return new Counts(
          read,
          0,
          assignments.isEmpty() ? 0 : changed,
          read - changed,
          assignments.isEmpty() ? changed : 0,
          0);
    }
  }
}
