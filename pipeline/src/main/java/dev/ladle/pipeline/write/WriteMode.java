package dev.ladle.pipeline.write;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.RunContext;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.tables.PendingWrite;
import java.io.IOException;

/** How new rows become a partition's files. Both {@code sync} and {@code import} go through it. */
public sealed interface WriteMode {
  /** Puts the files in the write's directory, and leaves the commit to the caller. */
  MergeResult write(ChangeSet changes, PendingWrite out, RunContext context) throws IOException;

  /** The new files are committed as they are, in place of the old ones or beside them. */
  record AsRead(MergeRules rules) implements WriteMode {
    @Override
    public MergeResult write(ChangeSet changes, PendingWrite out, RunContext context)
        throws IOException {
      return new MergeResult(changes.data().moveTo(out.directory()), changes.counts(), rules);
    }
  }

  /**
   * The new rows take the place of the old rows that have their keys.
   *
   * @param textPrefix starts the names of text files
   */
  record Merge(MergeBase base, MergeSpec spec, String textPrefix) implements WriteMode {
    public Merge(MergeBase base, MergeSpec spec) {
      this(base, spec, PartNames.unique());
    }

    @Override
    public MergeResult write(ChangeSet changes, PendingWrite out, RunContext context)
        throws IOException {
      MergeResult merged = new Merger(context).merge(base, changes.inputs(), spec, out, textPrefix);
      return merged.plus(new Counts(0, 0, 0, 0, 0, changes.invalidDates()));
    }
  }
}
