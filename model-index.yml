Collections: []
Models: []
