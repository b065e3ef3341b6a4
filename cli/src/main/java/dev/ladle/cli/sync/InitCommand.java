package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.ConfigReader;
import dev.ladle.cli.config.ConfigUpdater;
import dev.ladle.cli.config.ConfigWriter;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.advice.Advisor;
import dev.ladle.pipeline.advice.TableAdvice;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description = {
      "Inspect a database and write a file for sync --config.",
      "It makes the choices that sync would, and says why."
    },
    footer = {
      "  ladle init --connect jdbc:mysql://db/shop --username etl --password-file pw \\",
      "      --warehouse-dir hdfs:///warehouse/shop --output nightly.yaml"
    })
public final class InitCommand extends Subcommand {
  private static final List<String> CARRIED_OVER =
      List.of(
          "username",
          "password-file",
          "password-alias",
          "connection-param-file",
          "source-schema",
          "libjars",
          "driver",
          "connection-manager",
          "table-hints");

  @Mixin private ConnectionOptions connection;

  @Option(
      names = "--warehouse-dir",
      paramLabel = "DIR",
      description = "Where the copies are to lie (warehouse/DATABASE).")
  private @Nullable String warehouse;

  @Option(
      names = {"--output", "--config"},
      paramLabel = "FILE",
      description = "A new file to write (standard output).")
  private @Nullable Path output;

  @Option(
      names = "--update",
      description = "Add the tables that the file lacks, and keep all that it has.")
  private boolean update;

  @Mixin private StorageOptions storageOptions;
  @Spec private CommandSpec spec;

  @Override
  public Result run(CommandContext context) throws IOException {
    if (update) {
      return update(context);
    }
    Storage storage = storageOptions.open(context);
    Login login = connection.login(context, storage);
    List<TableAdvice> tables;
    try (SourceDatabase database = context.host().sources().connect(login, 1, context.reporter())) {
      tables =
          TableAdvice.forAll(
              database,
              name -> true,
              new Advisor(Sources::logOf, context.reporter()),
              context.reporter());
    }
    if (tables.isEmpty()) {
      throw new LadleException(
          "The account sees no table in that database. Check the end of --connect, and GRANT it"
              + " SELECT.");
    }
    Map<String, String> defaults = new LinkedHashMap<>();
    defaults.put("connect", login.urlWithoutPassword());
    for (String key : CARRIED_OVER) {
      for (String value : spec.findOption(key).originalStringValues()) {
        // Cron starts in another directory.
        defaults.put(
            key,
            key.equals("password-file")
                ? storage.resolve(value).toString()
                : key.equals("libjars")
                    ? Values.names(value).stream()
                        .map(
                            jar ->
                                jar.startsWith("file:")
                                    ? jar
                                    : Path.of(jar).toAbsolutePath().toString())
                        .collect(joining(","))
                    : key.endsWith("-file") ? Path.of(value).toAbsolutePath().toString() : value);
      }
    }
    defaults.put(
        "warehouse-dir",
        storage
            .resolve(
                requireNonNullElse(warehouse, "warehouse/" + tables.get(0).relation().database()))
            .toString());
    List<String> lines = ConfigWriter.lines(defaults, tables);
    if (output == null) {
      return new Result(Result.SUCCESS, lines, Map.of());
    }
    try {
      Files.write(output, lines, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw new LadleException(
          output + " exists already. Choose another --output, and compare the two.", e);
    }
    return Result.text(
        "Wrote "
            + Words.count(tables.size(), "table")
            + " to "
            + output
            + ". Read its comments, then try: ladle sync --config "
            + output
            + " --dry-run");
  }

  /** The file's own top level says how to connect, unless the command line does. */
  private Result update(CommandContext context) throws IOException {
    if (output == null) {
      throw new UsageException("--update needs the file to add to. Name it with --config.");
    }
    ConfigReader reader = ConfigOptions.reader(output, context, new InitCommand());
    ConfigFile config = reader.read();
    if (config.tables().stream().anyMatch(entry -> !entry.group().equals(ConfigFile.Group.NONE))) {
      throw new UsageException(
          "--update cannot add to a file with groups. Give each group the entry '- table-pattern:"
              + " \"*\"', which takes new tables too.");
    }
    InitCommand all =
        new CommandParser<>(InitCommand::new).parse(List.of(config.defaults(), context.options()));
    ConfigUpdater updater = new ConfigUpdater(reader);
    Set<String> leftOut = updater.commentedOut();
    List<TableAdvice> tables;
    try (SourceDatabase database =
        context
            .host()
            .sources()
            .connect(
                all.connection.logins(context, all.storageOptions.open(context)).get(0),
                1,
                context.reporter())) {
      tables =
          TableAdvice.forAll(
                  database,
                  name -> !TablePatterns.covers(config, name) && !leftOut.contains(name),
                  new Advisor(Sources::logOf, context.reporter()),
                  context.reporter())
              .stream()
              .filter(
                  table ->
                      !leftOut.contains(table.name())
                          && !TablePatterns.covers(config, table.name()))
              .toList();
    }
    if (tables.isEmpty()) {
      return Result.text(output + " has every table already.");
    }
    updater.add(ConfigWriter.entries(requireNonNullElse(all.warehouse, "."), tables));
    return Result.text(
        "Added "
            + Words.count(tables.size(), "table")
            + " to "
            + output
            + ": "
            + tables.stream().map(TableAdvice::name).collect(joining(", "))
            + ".");
  }
}
