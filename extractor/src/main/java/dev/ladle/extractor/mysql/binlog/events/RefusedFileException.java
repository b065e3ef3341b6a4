package dev.ladle.extractor.mysql.binlog.events;

import dev.ladle.common.run.LadleException;

/**
 * The server will not send a file of its log, because it was written under another {@code
 * gtid_mode}.
 */
public final class RefusedFileException extends LadleException {
  private final String file;

  RefusedFileException(String file) {
    super(
        "MySQL will not send %s, because its gtid_mode has changed since. Run again, which reads"
            + " the table instead.",
        file);
    this.file = file;
  }

  public String file() {
    return file;
  }
}
