package dev.ladle.cli;

import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.database.EvalCommand;
import dev.ladle.cli.database.ExportCommand;
import dev.ladle.cli.database.ListDatabasesCommand;
import dev.ladle.cli.database.ListTablesCommand;
import dev.ladle.cli.files.CatCommand;
import dev.ladle.cli.files.DeleteCommand;
import dev.ladle.cli.files.DiffCommand;
import dev.ladle.cli.files.MergeCommand;
import dev.ladle.cli.files.UpdateCommand;
import dev.ladle.cli.hive.CreateHiveTableCommand;
import dev.ladle.cli.hive.DdlCommand;
import dev.ladle.cli.imports.CodegenCommand;
import dev.ladle.cli.imports.ImportAllTablesCommand;
import dev.ladle.cli.imports.ImportCommand;
import dev.ladle.cli.imports.JobCommand;
import dev.ladle.cli.sync.DropSlotCommand;
import dev.ladle.cli.sync.EraseCommand;
import dev.ladle.cli.sync.InitCommand;
import dev.ladle.cli.sync.RebuildCommand;
import dev.ladle.cli.sync.StatusCommand;
import dev.ladle.cli.sync.SyncCommand;
import dev.ladle.cli.sync.VerifyCommand;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

/** Every command, by name. Only the one that runs is built, which keeps start-up short. */
public final class Commands {
  public static final List<String> NAMES =
      List.of(
          "sync",
          "verify",
          "status",
          "init",
          "rebuild",
          "erase",
          "drop-slot",
          "import",
          "merge",
          "update",
          "delete",
          "cat",
          "diff",
          "ddl",
          "job",
          "import-all-tables",
          "export",
          "eval",
          "list-tables",
          "list-databases",
          "create-hive-table",
          "codegen");

  private Commands() {}

  public static CommandLine named(String name) {
    return Parsers.of(
            switch (name) {
              case "sync" -> new SyncCommand();
              case "verify" -> new VerifyCommand();
              case "status" -> new StatusCommand();
              case "init" -> new InitCommand();
              case "rebuild" -> new RebuildCommand();
              case "erase" -> new EraseCommand();
              case "drop-slot" -> new DropSlotCommand();
              case "diff" -> new DiffCommand();
              case "import" -> new ImportCommand();
              case "merge" -> new MergeCommand();
              case "update" -> new UpdateCommand();
              case "delete" -> new DeleteCommand();
              case "cat" -> new CatCommand();
              case "ddl" -> new DdlCommand();
              case "job" -> new JobCommand(Commands::named);
              case "import-all-tables" -> new ImportAllTablesCommand();
              case "export" -> new ExportCommand();
              case "eval" -> new EvalCommand();
              case "list-tables" -> new ListTablesCommand();
              case "list-databases" -> new ListDatabasesCommand();
              case "create-hive-table" -> new CreateHiveTableCommand();
              case "codegen" -> new CodegenCommand();
              default ->
                  throw new UsageException(
                      "There is no command %s. Choose from: %s.",
                      Words.quoted(name.replaceFirst("=.*", "")), String.join(", ", NAMES));
            })
        .setCommandName("ladle " + name);
  }

  static String overview() {
    StringBuilder text =
        new StringBuilder(
"""
Ladle keeps a daily copy of a database in a data lake.

Usage: ladle COMMAND [OPTIONS]

""");
    for (String name : NAMES) {
      CommandLine.Model.UsageMessageSpec usage = named(name).getCommandSpec().usageMessage();
      if (!usage.hidden()) {
        text.append(String.format(Locale.ROOT, "  %-19s%s\n", name, usage.description()[0]));
      }
    }
    return text
        + "\nRun 'ladle COMMAND --help' for its options and examples, or 'ladle --version'.";
  }
}
