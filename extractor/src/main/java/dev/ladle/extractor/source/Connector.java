package dev.ladle.extractor.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a URL does not say about how to reach a database other than MySQL.
 *
 * @param driver the JDBC driver's class
 * @param jars local files that hold the driver
 * @param manager Sqoop's name for a dialect
 * @param schema where tables without a schema in their names are
 * @param tableHints SQL Server's hints, as SQL
 * @param identityInsert whether SQL Server takes given values for an identity column
 */
public record Connector(
    @Nullable String driver,
    List<String> jars,
    @Nullable String manager,
    @Nullable String schema,
    @Nullable String tableHints,
    boolean identityInsert) {
  public static final Connector NONE = new Connector(null, List.of(), null, null, null, false);
}
