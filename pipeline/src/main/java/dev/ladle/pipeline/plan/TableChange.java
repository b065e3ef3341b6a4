package dev.ladle.pipeline.plan;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.extractor.schema.SourceType;
import org.jspecify.annotations.Nullable;

/** One way in which a table or its settings differ from those of its latest partition. */
public sealed interface TableChange {
  /** What it takes to follow a change, least first. */
  enum Cost {
    NONE("costs nothing"),
    REWRITE("rewrites the stored rows"),
    FILL("reads the key and that column of every row"),
    RELOAD("reads every row again"),
    /** The user must ask for it, since the change may be a mistake. */
    ASKED_RELOAD("needs --full, which reads every row again"),
    /** The old rows cannot be kept beside the new. */
    FRESH_START("needs --full, which starts afresh");

    private final String words;

    Cost(String words) {
      this.words = words;
    }

    public String words() {
      return words;
    }

    boolean needsFull() {
      return compareTo(RELOAD) > 0;
    }
  }

  Cost cost();

  /** Returns a clause such as "column v was added". */
  String words();

  /**
   * True for a change of the source's columns, key or servers, which {@code --on-schema-change
   * fail} refuses.
   */
  default boolean ofSource() {
    return false;
  }

  /** {@code ofSource} is false if the source had it before, and the user now chooses it. */
  record Added(String column, boolean ofSource, Cost cost) implements TableChange {

    @Override
    public String words() {
      return "column " + column + (ofSource ? " was added" : " is copied from now on");
    }
  }

  /** Another column may have been renamed to it. */
  record Doubtful(String column) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.FILL;
    }

    @Override
    public String words() {
      return "column " + column + " is read again, in case it is a renamed one";
    }

    @Override
    public boolean ofSource() {
      return true;
    }
  }

  /** A dropped column is back, with a type that its stored values do not fit. */
  record Returned(String column, SourceType type, ColumnType stored) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.FRESH_START;
    }

    @Override
    public String words() {
      return "column " + column + " is back as " + type + ", but is stored as " + stored;
    }

    @Override
    public boolean ofSource() {
      return true;
    }
  }

  /** A column that {@code stays} keeps its values only in the rows that are not read again. */
  record Dropped(String column, boolean ofSource, boolean stays) implements TableChange {
    @Override
    public Cost cost() {
      return stays ? Cost.NONE : Cost.REWRITE;
    }

    @Override
    public String words() {
      return (ofSource ? "column " + column + " was dropped" : "--columns now leaves out " + column)
          + (stays
              ? ", and stays for the rows and versions that the source no longer has, with NULL in"
                  + " those that are read"
              : "");
    }
  }

  record Retyped(String column, SourceType was, SourceType now, Cost cost) implements TableChange {
    @Override
    public String words() {
      return "column " + column + " changed from " + was + " to " + now;
    }

    @Override
    public boolean ofSource() {
      return true;
    }
  }

  record Renamed(String column, String name, boolean ofSource) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.REWRITE;
    }

    @Override
    public String words() {
      return "column " + column + " is renamed to " + name;
    }
  }

  record Excluded(String column) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.REWRITE;
    }

    @Override
    public String words() {
      return "column " + column + " is excluded";
    }
  }

  /**
   * {@code mask} is null if the column has lost its mask, which must not let clear values through
   * by mistake.
   */
  record Masked(String column, @Nullable String mask, boolean ofKey) implements TableChange {
    @Override
    public Cost cost() {
      return ofKey ? Cost.FRESH_START : mask == null ? Cost.ASKED_RELOAD : Cost.RELOAD;
    }

    @Override
    public String words() {
      return "column "
          + column
          + (mask == null
              ? " was masked and is not"
              : ofKey ? " is part of the key, and has a new mask" : " has a new mask");
    }
  }

  /** Rows may have other values than before, and no new stamp. */
  record Restated(String words, boolean ofSource) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.RELOAD;
    }
  }

  /** The source may have old rows that the snapshot should hold and does not. */
  record RowsLacking(String words) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.RELOAD;
    }
  }

  record ShardAdded(String shard) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.NONE;
    }

    @Override
    public String words() {
      return "the shard " + shard + " was added";
    }
  }

  record ShardDropped(String shard) implements TableChange {
    @Override
    public Cost cost() {
      return Cost.NONE;
    }

    @Override
    public String words() {
      return "the shard " + shard + " is gone";
    }
  }

  /** Something else that decides what the copy holds, such as its filter or its key. */
  record Setting(String words, Cost cost, boolean ofSource) implements TableChange {}
}
