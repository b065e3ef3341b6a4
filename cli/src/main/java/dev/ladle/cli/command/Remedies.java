package dev.ladle.cli.command;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Warning;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Words a remedy in the options that the running command has. */
public record Remedies(Set<String> options) {
  private boolean has(String option) {
    return options.contains(option);
  }

  private String with(String option, String wording, String otherwise) {
    return has(option) ? wording : otherwise;
  }

  private String with(String option, String wording) {
    return with(option, wording, "");
  }

  /** Returns the message, and then whatever this command can do about the problem. */
  public String after(String message, Problem problem, List<String> values) {
    return (message + " " + of(problem, values.isEmpty() ? "" : values.get(0))).stripTrailing();
  }

  /** Returns the same for a warning. Most of them say all that there is to say. */
  public String after(String message, Warning kind) {
    String remedy =
        switch (kind) {
          case HIDDEN_COLUMN ->
              with(
                  "--partition-column",
                  "Choose another --partition-column, in new directories.",
                  "Name the directory after another column.");
          case UNSTORABLE_VALUES ->
              "To keep such values, store the column as text"
                  + with(
                      "--map-column-java",
                      " with --map-column-java",
                      with("--add-column", " with --add-column and a CAST"))
                  + ".";
          case DIGITS_LOST ->
              has("--export-dir")
                  ? "Widen the column to keep them."
                  : "To keep every digit, store the column as text" + asText() + ".";
          case VALUE_LIKE_NULL ->
              with(
                  "--null-string",
                  "Choose another marker with --null-string and --null-non-string, or use Parquet.",
                  "Use Parquet.");
          default -> "";
        };
    return (message + " " + remedy).stripTrailing();
  }

  private String asText() {
    return with(
        "--map-column-java",
        " with --map-column-java",
        with("--timestamps", " with --timestamps string"));
  }

  private String of(Problem problem, String value) {
    return switch (problem) {
      case AMBIGUOUS_ZONE ->
          with(
              "--time-zone",
              "Name it, as in --time-zone Asia/Shanghai or --time-zone +08:00.",
              "Name it in the server's settings, which in MySQL is default_time_zone.");
      case BAD_SQL ->
          has("--where") || has("--query")
              ? Stream.of("--where", "--query")
                  .filter(this::has)
                  .collect(
                      joining(
                          " or ", "Check the SQL in ", ", the names, and the account's rights."))
              : "Check that the table still has the columns in question, and the account's rights.";
      case BAD_TEXT_VALUE ->
          "Correct it, or check "
              + ofText("--schema", "--null-non-string")
              + "; the file must be UTF-8, with no header.";
      case BROKEN_TEXT_ROW -> brokenTextRow();
      case SHARED_FILE_DAMAGED ->
          "Restore the file, or repair the latest period with ladle sync --full. Earlier periods"
              + " that need it go with ladle sync --keep-snapshots.";
      case CATALOG_NOT_NAMED ->
          with(
              "--iceberg-rest",
              "Give the --hive-database, --iceberg-rest or --iceberg-glue with which it was made.",
              "Run ladle sync, which notes its last commit there.");
      case COLUMN_ORDER ->
          with(
              "--columns",
              "Put the columns in that order with --columns.",
              "Import this table alone, with the columns in that order.");
      case DELETE_WHEN_TOO_EARLY ->
          "To remove the rows that are gone, use "
              + with(
                  "--deletes",
                  "--deletes drop",
                  with("--when-missing", "--when-missing delete", "the policy for missing rows"))
              + "; to remove others afterwards, ladle delete.";
      case FIELD_COUNT ->
          "Check " + ofText("--schema", "--fields-terminated-by") + ", or correct the line.";
      case HISTORY_ENDED ->
          with(
              "--history",
              "Give --history, with a --dt of that day or later.",
              "Merge onto it with ladle merge --history.");
      case HIVE_COLUMN_NAME ->
          with(
                  "--columns",
                  "Leave it out with --columns, or rename it in a view"
                      + with("--query", " or --query"),
                  "Rename it at its source")
              + value
              + ".";
      case HIVE_DIRECTORY_TAKEN ->
          "Name that table"
              + with(
                  "--hive-snapshot-table", " with --hive-snapshot-table or --hive-increment-table")
              + ", or choose another directory.";
      case HIVE_ENCLOSURE ->
          with(
              "--enclosed-by",
              "Leave out --enclosed-by and --optionally-enclosed-by.",
              "Write the data again without them.");
      case HIVE_LACKS_COLUMNS ->
          "Add them to the table"
              + with("--columns", " or leave them out with --columns")
              + ", or name another table.";
      case HIVE_LATEST_TAKEN ->
          "Rename or drop it"
              + with("--hive-latest-table", ", or give --hive-latest-table another name or none")
              + ".";
      case HIVE_LINE_END ->
          with(
              "--lines-terminated-by",
              "Leave out --lines-terminated-by.",
              "Write the data again with newlines.");
      case HIVE_NAME ->
          with(value, "Give " + value + " up to", "Use a table or view whose name has up to")
              + " 128 ASCII letters, digits and underscores.";
      case HIVE_OTHER_PARTITIONS ->
          with(
                  "--partition-column",
                  "Make --partition-column agree with it, or name",
                  with(
                      "--hive-partition-key",
                      "Make --hive-partition-key agree with it, or name",
                      "Name"))
              + " another table.";
      case HIVE_PARTITION_VALUE ->
          with(
                  "--dt-format",
                  "Change --dt-format, or declare",
                  with(
                      "--hive-partition-value",
                      "Change --hive-partition-value, or declare",
                      "Declare"))
              + " the column as string.";
      case HIVE_PARTITIONED ->
          with(
              "--hive-partition-key",
              "Give --hive-partition-key and --hive-partition-value.",
              "Name another table.");
      case HIVE_UNPARTITIONED ->
          with("--hive-partition-key", "Leave out --hive-partition-key, or name", "Name")
              + " another table.";
      case HOUR_OF_DAILY_TABLE ->
          "Give a day" + with("--period", ", or --period hour for a new table") + ".";
      case INEXACT_KEY ->
          "Store it as text"
              + asText()
              + with("--merge-key", ", or choose another --merge-key")
              + ".";
      case INT96_WITHOUT_ZONE ->
          with(
              "--time-zone",
              "Name the zone in which Hive or Spark ran with --time-zone.",
              "Rewrite the data with ladle merge, which takes that zone.");
      case KEY_COLLISION ->
          "Correct them in "
              + value
              + with("--merge-key", ", or name other columns with --merge-key")
              + ".";
      case KEY_REPEATS_IN_FILES ->
          with(
              "--order-by",
              "Add columns to --merge-key, or let --order-by say which wins.",
              with("--merge-key", "Add columns to --merge-key, or first keep", "Keep")
                  + " one row for each key with ladle merge.");
      case KEY_REPEATS_IN_SOURCE ->
          with("--merge-key", "Choose a --merge-key that is unique, or remove", "Remove")
              + " one of the rows.";
      case NO_DRIVER -> with("--engine", "Spark's executors get it from --conf spark.jars=FILE.");
      case NO_KEY ->
          "Name the columns that identify a row with "
              + with(
                  "--merge-key",
                  "--merge-key"
                      + with("--mode", ", or choose --mode append or --mode replace")
                      + ".",
                  "ladle sync --merge-key.");
      case NO_SHARD_COLUMN ->
          with(
              "--shard-column",
              "Name one, as in --shard-column shard.",
              "Give the one --connect that sync has.");
      case NO_SUCH_TABLE ->
          "Check "
              + with("--table", "--table", "the table's name")
              + ", the database in --connect, and the account's rights.";
      case NO_TABLE_NAMED ->
          "Name the table" + with("--config", ", or give several with --config") + ".";
      case NOT_A_BOOLEAN ->
          "Add tinyInt1isBit=false to --connect to keep the numbers"
              + with("--as-parquetfile", ", or use --as-parquetfile")
              + ".";
      case OUT_OF_MEMORY ->
          "Give it more, as in LADLE_OPTS=-Xmx2g" + with("-m", ", or lower -m") + ".";
      case SERVER_ZONES_DIFFER ->
          "Say where days are cut with "
              + with("--time-zone", "--time-zone", "ladle sync --time-zone")
              + "; a DATETIME check column must be written in that zone on every server.";
      case SKIPPED_TIME ->
          with("--timestamps", "Use --timestamps string.", "Correct it in the source.");
      case SQOOP_TYPES ->
          "For Parquet from Sqoop, give the real types with "
              + with("--sqoop-zone", "--schema and --sqoop-zone.", "ladle merge --sqoop-zone.");
      case TABLE_NAME_IS_PATH ->
          with(
              "--snapshot-dir",
              "Give --snapshot-dir" + with("--increment-dir", " and --increment-dir") + ".");
      case TARGET_EXISTS ->
          with(
              "--delete-target-dir",
              "Add --delete-target-dir to replace it once the new data is complete, or choose"
                  + " another directory.",
              "Remove it" + with("--warehouse-dir", ", or choose another --warehouse-dir") + ".");
      case TEXT_LAYOUT ->
          has("--enclosed-by") || has("--export-dir")
              ? "Check " + ofText("--enclosed-by", "--escaped-by", "--lines-terminated-by") + "."
              : "";
      case TEXT_WITHOUT_SCHEMA ->
          with("--schema", "Give its columns, as in --schema 'id int, name string'.");
      case TOO_MANY_CONNECTIONS -> with("-m", "Lower -m, or raise", "Raise") + " the limit.";
      case UNFIT_TYPE ->
          "Give the column a type that holds it, "
              + with("--map-column-java", "in --map-column-java or ")
              + "in the table that receives it.";
      case UNKNOWN_CSV_COLUMN ->
          "The first line must name columns: correct it, or remove that column"
              + with("--map-column", ", or rename it with --map-column")
              + ".";
      case UNKNOWN_TYPE ->
          with(
              "--map-column-java",
              "To copy the driver's text for it, add --map-column-java " + value + "=String.",
              with(
                  "--add-column",
                  "Leave it out with --exclude-columns, and copy a CAST of it with --add-column.",
                  "Copy a view that casts it to text."));
      case VALUE_LIKE_NULL ->
          with("--null-string", "Choose another --null-string and --null-non-string.");
      case VALUE_TOO_LARGE -> "Leave it out" + with("--columns", " with --columns") + ".";
    };
  }

  private String brokenTextRow() {
    String layout =
        "Use --as-parquetfile, or --escaped-by '\\\\', or a --fields-terminated-by that no value"
            + " holds";
    if (has("--allow-broken-rows")) {
      return layout
          + ", with --hive-drop-import-delims to remove line breaks. --allow-broken-rows writes it"
          + " raw, as Sqoop did.";
    }
    return has("--table") && has("--as-parquetfile")
        ? layout + "."
        : "Change the value, or "
            + with(
                "--as-parquetfile",
                "use --as-parquetfile.",
                "first convert the data with ladle merge.");
  }

  /** An export takes the columns from its table, and spells the options for text with input. */
  private String ofText(String... names) {
    List<String> offered =
        Stream.of(names)
            .map(
                name ->
                    !has("--export-dir")
                        ? name
                        : name.equals("--schema") ? "--columns" : "--input-" + name.substring(2))
            .filter(this::has)
            .toList();
    return offered.isEmpty() ? "how it was written" : String.join(" and ", offered);
  }
}
