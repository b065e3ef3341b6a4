package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;

/** The clock of a server's process, which libfaketime takes from a file. */
public final class SettableClock {
  private final Path file = Files.createTempFile("ladle", ".clock");

  public SettableClock() throws IOException {
    file.toFile().deleteOnExit();
    standAt(Instant.parse("2020-01-01T00:00:00Z"));
  }

  /** Returns what the server must be started with. */
  Map<String, String> environment() throws IOException {
    return Map.of(
        "LD_PRELOAD",
        CondaForge.install("libfaketime").resolve("lib/faketime/libfaketimeMT.so.1").toString(),
        "FAKETIME_TIMESTAMP_FILE",
        file.toString(),
        "FAKETIME_NO_CACHE",
        "1",
        "NO_FAKE_STAT",
        "1",
        "TZ",
        "UTC");
  }

  public void standAt(Instant moment) throws IOException {
    write(moment.toString().replace('T', ' ').replace("Z", ""));
  }

  /** The clock goes on from here, or up to a second later. */
  public void runFrom(Instant moment) throws IOException {
    write(
        String.format(
            Locale.ROOT, "%+d", moment.getEpochSecond() - Instant.now().getEpochSecond()));
  }

  private void write(String setting) throws IOException {
    Files.move(
        Files.writeString(Path.of(file + ".next"), setting), file, StandardCopyOption.ATOMIC_MOVE);
  }
}
