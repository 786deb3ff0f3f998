import Codec.Compression.GZip (compress, decompress)
import Control.Monad (unless)
import Data.ByteString.Lazy.Char8 (pack)
import System.Exit (exitFailure)

main :: IO ()
main = unless (decompress (compress text) == text) exitFailure
  where
    text = pack "dev shell"
