package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Connector;
import dev.ladle.extractor.source.Login;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach a database other than MySQL. */
final class ConnectorOptions {
  @Option(
      names = "--source-schema",
      paramLabel = "NAME",
      description =
          "The schema of tables that name none. Sqoop's '-- --schema NAME' says the same.")
  private @Nullable String schema;

  @Option(
      names = {"-libjars", "--libjars"},
      paramLabel = "JARS",
      description = "Local jars with the database's JDBC driver, separated by commas.")
  private @Nullable String jars;

  @Option(
      names = "--driver",
      paramLabel = "CLASS",
      description = "The JDBC driver's class, if its jar does not announce it.")
  private @Nullable String driver;

  @Option(
      names = "--connection-manager",
      paramLabel = "CLASS",
      description =
          "GenericJdbcManager, OracleManager or SQLServerManager, if the URL does not say which.")
  private @Nullable String manager;

  @Option(
      names = "--table-hints",
      paramLabel = "SQL",
      description = "SQL Server's hints for the table.")
  private @Nullable String tableHints;

  @Option(
      names = "--identity-insert",
      description = "Let an export write SQL Server's identity column.")
  private boolean identityInsert;

  Connector read() {
    List<String> files =
        Stream.of(requireNonNullElse(jars, "").split(",", -1))
            .map(String::strip)
            .filter(jar -> !jar.isEmpty())
            .map(jar -> Path.of(jar.replaceFirst("^file:(//)?", "")).toAbsolutePath().toString())
            .toList();
    return new Connector(driver, files, manager, schema, tableHints, identityInsert);
  }

  /**
   * Tells of the options that none of these databases has a use for, and fails for a jar that is
   * needed and missing.
   */
  void check(List<Login> logins, Reporter reporter) {
    List<String> unneeded = new ArrayList<>();
    if (logins.stream().allMatch(Sources::hasDriver)) {
      add(unneeded, driver != null, "--driver");
      add(unneeded, jars != null, "-libjars");
    } else {
      for (String jar : read().jars()) {
        if (!Files.isRegularFile(Path.of(jar))) {
          throw new LadleException(
              "-libjars names %s, which is no local file. Give the paths of the driver's jars,"
                  + " separated by commas.",
              jar);
        }
      }
    }
    boolean schemas = logins.stream().anyMatch(Sources::hasSchemas);
    add(
        unneeded,
        manager != null && !(schemas && manager.matches("(?i)(.*\\.)?(generic|ora|sqlserver).*")),
        "--connection-manager");
    if (!unneeded.isEmpty()) {
      reporter.notice("Not needed by Ladle, and ignored: " + String.join(", ", unneeded) + ".");
    }
    List<String> foreign = new ArrayList<>();
    boolean sqlServer = logins.stream().anyMatch(Sources::isSqlServer);
    add(foreign, schema != null && !schemas, "the schema");
    add(foreign, tableHints != null && !sqlServer, "--table-hints");
    add(foreign, identityInsert && !sqlServer, "--identity-insert");
    if (!foreign.isEmpty()) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "%s has no use for these, so they are ignored: %s.",
          logins.get(0).product(),
          String.join(", ", foreign));
    }
  }

  private static void add(List<String> names, boolean applies, String name) {
    if (applies) {
      names.add(name);
    }
  }
}
