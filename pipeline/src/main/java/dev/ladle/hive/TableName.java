package dev.ladle.hive;

import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import java.util.Locale;
import java.util.regex.Pattern;

/** A table's name, in lower case as the metastore keeps it. */
public record TableName(String database, String table) {
  private static final Pattern ALLOWED = Pattern.compile("\\w{1,128}");

  public TableName {
    database = checked(database, "--hive-database");
    table = checked(table, "--hive-table");
  }

  private static String checked(String name, String option) {
    if (!ALLOWED.matcher(name).matches()) {
      throw new UsageException(
          "Hive does not accept the name "
              + Words.quoted(name)
              + ". "
              + Remedy.firstOffered(
                  "Give " + option + " up to", "Use a table or view whose name has up to")
              + " 128 ASCII letters, digits and underscores.");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  /** The table that shows this one's latest partition. */
  public TableName latest() {
    return new TableName(database, table + "_latest");
  }

  LadleException refusal(String cause, String remedy) {
    return new LadleException(
        "Cannot write the Hive table " + this + ": " + cause + ". " + remedy + ".");
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
