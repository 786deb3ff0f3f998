: banner ." hello" cr ;
