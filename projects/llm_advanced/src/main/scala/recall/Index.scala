package recall

import dev.langchain4j.model.ollama.OllamaEmbeddingModel

final class Index(notes: List[String], embed: String => Seq[Float]):
  private val vectors = notes.map(note => note -> embed(note))

  def nearest(question: String): String =
    val asked = embed(question)
    vectors.maxBy((_, vector) => dot(asked, vector) / math.sqrt(dot(vector, vector)))._1

  private def dot(a: Seq[Float], b: Seq[Float]): Double = a.zip(b).map(_ * _).sum

@main def search(model: String, question: String, notes: String*): Unit =
  val embeddings = OllamaEmbeddingModel.builder().baseUrl(Server.url).modelName(model).build()
  println(Index(notes.toList, embeddings.embed(_).content().vector().toSeq).nearest(question))
