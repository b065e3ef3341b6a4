package dev.ladle.merger.diff;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.RunContext;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.edit.RowView;
import dev.ladle.merger.merge.DeleteMarks;
import dev.ladle.merger.merge.History;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the rows of a snapshot that stand for the source's from past versions and marked rows. */
public final class LiveRows {
  private final @Nullable History history;
  private final @Nullable DeleteMarks marks;
  private final RowView view;

  LiveRows(Schema schema, MergeRules rules) {
    history = rules.history() == null ? null : History.of(schema, rules.history());
    marks =
        rules.marksRows()
            ? new DeleteMarks(
                schema,
                rules.withAddedColumns(
                    rules.addedColumns().stream()
                        .filter(name -> schema.indexOf(name) >= 0)
                        .toList()))
            : null;
    view = new RowView(schema);
  }

  boolean isLive(Batch rows, int row) {
    view.pointAt(rows, row);
    return (history == null || history.isCurrent(rows, row))
        && (marks == null || !marks.isMarked(view));
  }

  public static Dataset of(MergeBase snapshot, Workspace files) throws IOException {
    Dataset data = snapshot.data();
    if (data.files().isEmpty()
        || (snapshot.rules().history() == null && !snapshot.rules().marksRows())) {
      return data;
    }
    LiveRows live = new LiveRows(data.schema(), snapshot.rules());
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(
                files.aside().directory(),
                Formats.DEFAULT.withInt96Zone(data.format().int96Zone()),
                data.schema(),
                List.of()))) {
      data.forEach(
          rows -> {
            for (int row = 0; row < rows.size(); row++) {
              if (live.isLive(rows, row)) {
                out.add(rows, row);
              }
            }
          });
      return out.finish();
    }
  }

  /** True if stored rows can be shown in these columns. */
  public static boolean fit(Schema stored, Schema wanted) {
    return wanted.columns().stream()
        .allMatch(
            column ->
                stored.indexOf(column.name()) < 0
                    || Projection.widens(
                        stored.type(stored.indexOf(column.name())), column.type()));
  }

  /** Returns those of the source's rows that the snapshot lacks or has otherwise. */
  public static Dataset differing(
      MergeBase snapshot, Dataset all, List<String> key, Workspace files, RunContext context)
      throws IOException {
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(files.aside().directory(), all.format(), all.schema(), key))) {
      new RowDiff(all.schema(), key, context, files.aside().directory())
          .run(
              of(snapshot, files),
              all,
              new RowDiff.Listener() {
                @Override
                public void added(Batch rows, int row) throws IOException {
                  out.add(rows, row);
                }

                @Override
                public void changed(Batch old, int oldRow, Batch rows, int row) throws IOException {
                  out.add(rows, row);
                }
              });
      return out.finish();
    }
  }
}
