package dev.ladle.tables.hive;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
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
      throw new UsageException("Hive does not accept the name %s.", Words.quoted(name))
          .as(Problem.HIVE_NAME, option);
    }
    return name.toLowerCase(Locale.ROOT);
  }

  /** Reads {@code NAME} or {@code DATABASE.NAME}. */
  public static TableName parse(String text, String database) {
    String[] parts = text.strip().replace("`", "").split("\\.", 2);
    return new TableName(parts.length == 2 ? parts[0] : database, parts[parts.length - 1]);
  }

  /** Returns the usual name of the table that shows this one's latest partition. */
  public TableName latest() {
    return new TableName(database, table + "_latest");
  }

  public LadleException refusal(String cause, String remedy) {
    return new LadleException("Cannot write the Hive table %s: %s. %s.", this, cause, remedy);
  }

  @Override
  public String toString() {
    return database + "." + table;
  }

  public LadleException refusal(String cause, Problem problem, String... values) {
    return new LadleException("Cannot write the Hive table %s: %s.", this, cause)
        .as(problem, values);
  }
}
