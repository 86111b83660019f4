// Every built-in embedding model. Each line names the function that the model's file defines.
EMBEDDING_MODEL(getSfaceModel)
EMBEDDING_MODEL(getDlibEmbeddingModel)
