package dev.ladle.pipeline.source;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.Login;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * Sqoop's driver moved every time from the URL's {@code serverTimezone} to the machine's own zone.
 */
public final class DeclaredZone {
  private DeclaredZone() {}

  public static void warnIfSqoopShifted(
      Login login, List<SourceColumn> columns, Reporter reporter) {
    ZoneId declared = login.declaredZone().orElse(null);
    ZoneId own = ZoneId.systemDefault();
    Instant now = Instant.now();
    if (declared != null
        && !declared.getRules().getOffset(now).equals(own.getRules().getOffset(now))
        && columns.stream().anyMatch(column -> column.type().isDate())) {
      reporter.warning(
          Warning.DIFFERS_FROM_SQOOP,
          "The URL says that the server's zone is %s, and this machine's is %s, so Sqoop shifted"
              + " every time between the two. Ladle keeps each as the database shows it, so its"
              + " times differ from Sqoop's.",
          declared.equals(ZoneOffset.UTC) ? "UTC" : declared,
          own);
    }
  }
}
