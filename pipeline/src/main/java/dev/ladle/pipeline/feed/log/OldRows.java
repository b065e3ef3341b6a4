package dev.ladle.pipeline.feed.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.diff.LiveRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The rows that logged changes apply to, for what the log leaves to be worked out from them.
 *
 * @param loaded whether a load has just read them, so that they may hold some of the changes
 *     already
 * @param keepsDeleted whether rows that the source has lost are among them, with no sign of it
 */
record OldRows(MergeBase base, boolean loaded, boolean keepsDeleted) {
  /** Returns the live ones, which can be shown in these columns. */
  Dataset in(Schema schema, Workspace files) throws IOException {
    if (!LiveRows.fit(base.data().schema(), schema)) {
      throw new ReloadNeededException(
          "a change must be worked out from the stored rows, and those have other types than the"
              + " increment");
    }
    return LiveRows.of(base, files);
  }

  /** Returns an object that equals those of the same key. */
  static List<String> keyOf(Batch keys, int row) {
    List<String> key = new ArrayList<>();
    for (int column = 0; column < keys.schema().size(); column++) {
      Vector values = keys.column(column);
      key.add(
          values.type().holdsBytes()
              ? new String(values.bytes(row), ISO_8859_1)
              : Long.toString(values.value(row)));
    }
    return key;
  }
}
