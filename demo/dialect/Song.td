// Song is a made-up MLIR dialect. Search for song.mix or song::MixOp, and
// open the dialect's reference from the home page.

include "OpBase.td"

def Song_Dialect : Dialect {
  let name = "song";
  let cppNamespace = "::song";
  let summary = "Operations on bird song";
  let description = "A dialect with one op, to show what a reference looks like.";
}

def Song_Wave : Type<"a wave of sound">;

def Song_MixOp : Op<Song_Dialect, "mix", [Commutative]> {
  let summary = "Plays two waves at once";
  let description = [{
    The result is as long as the **longer** wave.

    ```mlir
    %duet = song.mix %first, %second
    ```
  }];
  let arguments = (takes Song_Wave:$first, Song_Wave:$second);
  let results = (gives Song_Wave:$both);
  let assemblyFormat = "$first `,` $second attr-dict";
}
