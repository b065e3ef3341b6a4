package dev.ladle.merge;

/** Merges one range of keys into one file. */
record MergeTask(String fileName, KeyRange range, Sorted old, List<Sorted> layers) {
  /**
   * @param consumed the stored rows read, from the old side and all layers together
   * @param expectedRows what the file must hold
   */
  record Result(Part part, Counts counts, long consumed, long expectedRows) {}

  Result run(Shape shape, PartSpec spec, LongConsumer progress) throws IOException {
    try (Closer closer = new Closer()) {
      BlockReader blocks = closer.add(old.blocks(range));
      List<Cursor> cursors = new ArrayList<>();
      for (Sorted layer : layers) {
        cursors.add(closer.add(layer.cursor(range)));
      }
      PartWriter out = closer.add(new PartWriter(spec, fileName));
      Editor editor = new Editor(out, shape.schema());
      Recorder recorder = new Recorder(shape, editor);
      Traversal traversal = new Traversal(new Key(shape.schema(), spec.key()), new Changes(cursors), new Resolver(shape), recorder, editor);
      long oldRows = 0;
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        int size = block.size();
        traversal.through(block);
        oldRows += size;
        progress.accept(size);
      }
      traversal.toEnd();
      long fresh = cursors.stream().mapToLong(Cursor::consumed).sum();
      progress.accept(fresh);
      return new Result(out.finish(), recorder.counts(), oldRows + blocks.collapsed() + fresh, oldRows + editor.growth());
    }
  }
}
