package dev.ladle.pipeline.logged;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.log.ChangeLog;
import java.io.IOException;
import java.util.BitSet;

/** Passes on to another listener whatever a subclass does not take itself. */
public class Relay implements ChangeLog.Listener {
  private final ChangeLog.Listener next;

  public Relay(ChangeLog.Listener next) {
    this.next = next;
  }

  @Override
  public void begins(int event, ChangeLog.Operation operation, boolean cascades) {
    next.begins(event, operation, cascades);
  }

  @Override
  public boolean wants(long transaction, int image) {
    return next.wants(transaction, image);
  }

  @Override
  public void keeps(int row, int column, boolean moved) {
    next.keeps(row, column, moved);
  }

  @Override
  public void changed(Batch rows, BitSet absent) throws IOException {
    next.changed(rows, absent);
  }
}
