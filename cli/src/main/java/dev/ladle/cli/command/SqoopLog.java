package dev.ladle.cli.command;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** The lines of Sqoop's log that scripts search for. They are printed only under Sqoop's name. */
public record SqoopLog(CommandContext context, Instant startedAt) {
  private static final List<String> UNITS = List.of("bytes", "KB", "MB", "GB");

  public SqoopLog(CommandContext context) {
    this(context, Instant.now());
  }

  public void imported(long rows, long bytes) {
    print("mapreduce.ImportJobBase", "Retrieved", rows, bytes);
  }

  public void exported(long rows, long bytes) {
    print("mapreduce.ExportJobBase", "Exported", rows, bytes);
  }

  private void print(String logger, String verb, long rows, long bytes) {
    if (context.environment().containsKey("LADLE_AS_SQOOP")) {
      double seconds = Math.max(1, Duration.between(startedAt, Instant.now()).toMillis()) / 1000.0;
      String start =
          DateTimeFormatter.ofPattern("yy/MM/dd HH:mm:ss", Locale.ROOT)
                  .format(LocalDateTime.now(ZoneId.systemDefault()))
              + " INFO "
              + logger
              + ": ";
      context
          .reporter()
          .notice(
              "%sTransferred %s in %s seconds (%s/sec)",
              start, size((double) bytes), number(seconds), size(bytes / seconds));
      context.reporter().notice("%s%s %s records.", start, verb, rows);
    }
  }

  private static String size(double bytes) {
    int unit = (int) Math.min(UNITS.size() - 1, Math.log(Math.max(1, bytes)) / Math.log(1024));
    return number(bytes / Math.pow(1024, unit)) + " " + UNITS.get(unit);
  }

  private static String number(double value) {
    return new DecimalFormat("#,##0.####", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(value);
  }
}
