/** What a warehouse's manifests say about it. */
@NullMarked
package dev.ladle.pipeline.status;

import org.jspecify.annotations.NullMarked;
