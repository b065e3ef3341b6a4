package dev.ladle.update;

import dev.ladle.condition.Assignments;
import dev.ladle.condition.Conditions;
import dev.ladle.edit.Block;
import dev.ladle.edit.Draft;
import dev.ladle.edit.Editor;
import dev.ladle.parquet.RowGroup;
import dev.ladle.partition.Assembler;
import dev.ladle.partition.Counts;
import dev.ladle.partition.DataFile;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Part;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.PartWriter;
import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchReader;
import dev.ladle.rows.Projection;
import dev.ladle.run.Closer;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.sort.Sizing;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One UPDATE or DELETE, applied to a dataset file by file.
 *
 * @param assignments empty to delete the rows
 */
public record RowEdit(String where, List<String> assignments) {
  private record Edited(Part part, Counts counts) {}

  /** A partition's new files, and what happened to its rows. */
  record Result(Dataset data, Counts counts) {}

  String command() {
    return assignments.isEmpty() ? "delete" : "update";
  }

  /** What {@link #apply} would do. */
  Counts count(Dataset data) throws IOException {
    Visitor check = new Visitor(data);
    List<Counts> files =
        Tasks.run(
            data.files(),
            Sizing.ofThisMachine().threads(),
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

  Result apply(Dataset data, Location directory, Reporter reporter) throws IOException {
    PartSpec spec = new PartSpec(directory, data.format(), data.schema(), data.sortedBy());
    int threads = Sizing.ofThisMachine().threads();
    List<Edited> files = Tasks.run(data.files(), threads, file -> rewrite(data, file, spec));
    List<Part> parts = files.stream().map(Edited::part).toList();
    Part.warnOfValuesLikeNull(parts, reporter);
    Counts counts = files.stream().map(Edited::counts).reduce(Counts.NONE, Counts::plus);
    Dataset result =
        Assembler.pack(spec, parts, PartNames.of(data.format(), PartNames.MERGED_TEXT), threads);
    if (result.rows() != counts.read() - counts.deleted()) {
      throw new IllegalStateException(
          "the " + command() + " wrote " + result.rows() + " rows after " + counts);
    }
    return new Result(result, counts);
  }

  private Edited rewrite(Dataset data, DataFile file, PartSpec spec) throws IOException {
    Visitor visitor = new Visitor(data);
    try (Closer closer = new Closer()) {
      PartWriter out = closer.add(new PartWriter(spec, ".edited-" + file.name()));
      Editor editor = new Editor(out, data.schema());
      if (data.format().isParquet() && !data.foreign()) {
        Projection same = new Projection(data.schema(), data.schema());
        for (RowGroup group : closer.add(data.openGroups(file)).groups()) {
          edit(new Block(group, same), visitor, editor);
        }
      } else {
        BatchReader in = closer.add(data.read(file));
        for (Batch rows = in.next(); rows != null; rows = in.next()) {
          edit(new Block(rows), visitor, editor);
        }
      }
      return new Edited(out.finish(), visitor.counts());
    }
  }

  private static void edit(Block block, Visitor visitor, Editor editor) throws IOException {
    editor.open(block);
    visitor.visit(block.rows(), editor);
    editor.endBlock();
  }

  /** The statement, compiled for one dataset and one thread. */
  private final class Visitor {
    private final Predicate<Draft> matches;
    private final Assignments values;
    private final Draft before;
    private final Draft after;
    private long read;
    private long changed;

    Visitor(Dataset data) {
      matches = Conditions.compile(where, "--where", data.schema(), data.format());
      values = new Assignments(assignments, data.schema(), data.format());
      before = new Draft(data.schema());
      after = new Draft(data.schema());
      for (String key : data.sortedBy()) {
        if (values.changes(data.schema().indexOf(key))) {
          throw new LadleException(
              "--set changes "
                  + key
                  + ", which is part of the key of "
                  + data.directory()
                  + ". Delete the row, and merge it in under its new key.");
        }
      }
    }

    void visit(Batch rows, @Nullable Editor editor) throws IOException {
      read += rows.size();
      for (int row = 0; row < rows.size(); row++) {
        before.pointAt(rows, row);
        if (matches.test(before)) {
          change(rows, row, editor);
        }
      }
    }

    private void change(Batch rows, int row, @Nullable Editor editor) throws IOException {
      // A copy, since the editor overwrites the row while one column may still be needed for
      // another.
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
